import type { Dialect } from "../sinks/sql-escapes.js"

/** How a program takes one word. */
export type WordRole =
  | "data"
  | "shell"
  | "code"
  /** A file that holds the code. */
  | "source"
  | "sql"
  /** A file that takes the place of its standard input. */
  | "input"
  /** The program that a container starts, with the words after the image. */
  | "entrypoint"
  | "url"
  /** The server that a client talks to, with or without a scheme. */
  | "host"
  /** A name or a file, and a URL where the code writes a scheme before it. */
  | "remote"
  /** A database's name, or a connection string that names its server too. */
  | "connection"
  /** A path of an API that gets the user's credentials, or a whole URL. */
  | "endpoint"
  /** A URL or a file, for the system's opener. */
  | "link"
  /** Data, or a file to send when it is written `@file`. */
  | "body"
  /** `name=value`, or a file to send when it is written `name=@file` or `name=<file`. */
  | "form-field"
  /** A file that is copied from or to, which lies on another machine when it is written `host:path`. */
  | "copy-from"
  | "copy-to"
  | "read"
  /** A file that a filter such as `jq` reads. It counts as a read only if the code puts a folder before it. */
  | "filtered"
  | "write"
  /** A file that it writes beside its real output. */
  | "log"
  | "delete"
  /** The text that `xargs` replaces with a line of its input. */
  | "placeholder"
  /** `name=value`, where the name is as strong as an option. */
  | "setting"
  | CommandSyntax

/** A word that looks like data, and in which the program's own syntax can start a command. */
export type CommandSyntax = "make-goal" | "perl-file" | "editor-file" | "tmux-format"

/** How a program takes a word together with all that follow it. */
export type TailRole =
  /** Another program and its arguments. */
  | "command"
  /** Another program, which also gets the words of the standard input. */
  | "command-for-input"
  /** A program from a package registry, and its arguments. */
  | "package"
  /** A Python module and its arguments. */
  | "module"
  /** A script and its arguments. */
  | "script"
  /** Shell text and its positional parameters, as after `sh -c`. */
  | "shell-script"
  /** The positional parameters of a script on standard input, as after `sh -s`. */
  | "shell-parameters"
  /** Inline code and its arguments, as after `python -c`. */
  | "code-script"
  /** Joined with spaces and parsed by that shell. */
  | "posix-line"
  | "powershell-line"
  | "cmd-line"
  /** One word is shell text, and several are a command. */
  | "line-or-command"

export type Role = WordRole | TailRole

/** What keeps a word that starts with a dash from being read as an option. */
export type Separator =
  | "--"
  | "--end-of-options"
  /** `--` ends the options, but it also changes what the operands mean, so it is never advised. */
  | "changes-meaning"
  /** The words after `--` go to another program, which reads options again. */
  | "forwards"
  /** Options are read after `--` too, or it is not known that they are not. */
  | "none"

/**
 * A program's command line. Lists of names are written with spaces between them. An option is listed as taking a value
 * only if it does so in every program and subcommand that shares the row, because a wrong entry hides an operand.
 */
export interface Program {
  /** Options that take the next word as a plain value. A short option that is not listed takes none. */
  readonly values?: string
  /** Options whose value is optional and has to be in the same word, as in `sed -i.bak`. */
  readonly attached?: string
  /** Options that take the next two words. */
  readonly pairs?: string
  /** Its first word is a cluster of options even with no dash, as in `tar czf`. */
  readonly dashOptional?: boolean
  /** Options that take no value. A long one that is not listed takes one, unless its name reads like a switch. */
  readonly switches?: string
  /** Every option that takes a value is listed. */
  readonly complete?: boolean
  /** None of its options is listed, so even a short one may take the next word. */
  readonly unlisted?: boolean
  /** Options whose value is more than data. */
  readonly roles?: Readonly<Record<string, Role>>
  /** The role of each operand. The last one repeats, and the default is `data`. */
  readonly operands?: readonly Role[]
  /** The role of the final operand, where that differs, as for the destination of `cp`. */
  readonly lastOperand?: Role
  /** What some options change in this row, as `-i` does for the files of `sed`. Later entries win. */
  readonly modes?: Programs
  /** Inline code that works as one of its options does. */
  readonly implies?: readonly [code: RegExp, option: string]
  readonly stdin?: Role
  /** Environment variables whose value it hands to a shell. */
  readonly commandVariables?: string
  readonly subcommands?: Programs
  /** The row of every subcommand that is not listed. Without it, they share this row. */
  readonly otherSubcommands?: Program
  /** It starts an installed program that is named in place of a subcommand, as in `pnpm eslint`. */
  readonly runsInstalled?: boolean
  /** A URL in the place of its command is a script, which it downloads and runs. */
  readonly fetchesScripts?: boolean
  /** A script with no folder or extension is one of `package.json`, as in `bun run lint`. */
  readonly runsPackageScripts?: boolean
  /** Its long options have one dash, so letters do not cluster. */
  readonly singleDash?: boolean
  /** It reads no option after its first operand. */
  readonly optionsFirst?: boolean
  /** The default is `--`. */
  readonly separator?: Separator
  /** An option that shows what is at stake. */
  readonly example?: string
  /** None of its options does harm. */
  readonly harmless?: boolean
  readonly dialect?: Dialect
  /** A word that makes its request carry a credential or change data. */
  readonly privileged?: RegExp
}

/** Each key is a list of the names that share the row. */
export type Programs = Readonly<Record<string, Program>>
