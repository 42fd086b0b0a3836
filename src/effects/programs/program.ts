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
  /** A URL or a file, for the system's opener. */
  | "link"
  /** Data, or a file to send when it is written `@file`. */
  | "body"
  /** `name=value`, or a file to send when it is written `name=@file` or `name=<file`. */
  | "form-field"
  | "read"
  | "write"
  | "delete"
  /** `name=value`, where the name is as strong as an option. */
  | "setting"

/** How a program takes a word together with all that follow it. */
export type TailRole =
  /** Another program and its arguments. */
  | "command"
  /** A program from a package registry, and its arguments. */
  | "package"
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

/** A program's command line. Lists of names are written with spaces between them. */
export interface Program {
  /** Options that take the next word as a plain value. A short option that is not listed takes none. */
  readonly values?: string
  /** Options that take the next two words. */
  readonly pairs?: string
  /** Its first word is a cluster of options even with no dash, as in `tar czf`. */
  readonly dashOptional?: boolean
  /** Long options that take no value. One that is not listed takes one, unless its name reads like a switch. */
  readonly switches?: string
  /** Every option that takes a value is listed. */
  readonly complete?: boolean
  /** None of its options is listed, so even a short one may take the next word. */
  readonly unlisted?: boolean
  /** Options whose value is more than data. */
  readonly roles?: Readonly<Record<string, Role>>
  /** The role of each operand. The last one repeats, and the default is `data`. */
  readonly operands?: readonly Role[]
  readonly stdin?: Role
  readonly subcommands?: Programs
  /** It starts an installed program that is named in place of a subcommand, as in `pnpm eslint`. */
  readonly runsInstalled?: boolean
  /** Its long options have one dash, so letters do not cluster. */
  readonly singleDash?: boolean
  /** It reads no option after its first operand. */
  readonly optionsFirst?: boolean
  /** What a user should put before an operand. The default is `--`; `none` where nothing does the job. */
  readonly separator?: "--end-of-options" | "none"
  /** It reads options even after `--`. */
  readonly ignoresSeparator?: boolean
  /** An option that shows what is at stake. */
  readonly example?: string
  /** None of its options does harm. */
  readonly harmless?: boolean
  /** In its SQL, a backslash escapes a quote. */
  readonly backslashEscapes?: boolean
}

/** Each key is a list of the names that share the row. */
export type Programs = Readonly<Record<string, Program>>
