import type { Program, Programs } from "./program.js"

export const NODE: Program = {
  values: "-C --conditions --env-file --input-type --tsconfig",
  complete: true,
  roles: { "-e --eval -pe --print": "code", "-r --require --import --loader --preload": "source" },
  attached: "--print",
  operands: ["script"],
  modes: { "-p --print": { operands: ["code", "data"] } },
  optionsFirst: true,
  stdin: "code",
  example: "--eval=…",
}

const SCRIPTING: Program = { complete: true, operands: ["script"], optionsFirst: true, stdin: "code", example: "-e…" }

const IN_PLACE: Program = { operands: ["source", "write"] }

const POWERSHELL: Program = {
  singleDash: true,
  complete: true,
  values: "-executionpolicy -ep -windowstyle -workingdirectory -outputformat -inputformat",
  roles: { "-command -c": "powershell-line", "-file -f": "script" },
  operands: ["powershell-line"],
  stdin: "powershell-line",
}

const SHELL: Program = {
  values: "-o -O +o +O --rcfile --init-file",
  switches: "+e +u +x +m +H",
  complete: true,
  operands: ["script"],
  // These are switches, so that other options and `--` can stand between them and the operands.
  modes: { "-s": { operands: ["shell-parameters"] }, "-c": { operands: ["shell-script"] } },
  stdin: "shell",
}

/** Shells, and programs that run code in another language. */
export const INTERPRETERS: Programs = {
  "sh bash zsh dash ksh mksh ash csh tcsh": SHELL,
  "fish nu": { ...SHELL, roles: { "--command --commands -C --init-command": "shell" } },
  powershell: POWERSHELL,
  pwsh: { ...POWERSHELL, operands: ["script"] },
  cmd: { singleDash: true, roles: { "/c /k": "cmd-line" }, harmless: true },
  "node nodejs ts-node tsx vite-node jiti zx": NODE,
  deno: {
    subcommands: { eval: { complete: true, operands: ["code-script"] }, run: { ...NODE, roles: {}, modes: {} } },
    separator: "forwards",
  },
  "python py pypy ipython": {
    ...SCRIPTING,
    values: "-W -X",
    roles: { "-c": "code-script", "-m": "module" },
    example: "-c…",
  },
  perl: {
    ...SCRIPTING,
    values: "-I",
    attached: "-i -F -M -m -x -C -V",
    roles: { "-e -E": "code", "-M -m": "source" },
    modes: { "-n -p -a -F": { operands: ["source", "perl-file"] }, "-i": IN_PLACE },
    implies: [/(?<!<)<(?:ARGV)?>/, "-n"],
  },
  timeit: { values: "-n -r -u", complete: true, roles: { "-s --setup": "code" }, operands: ["code", "code"] },
  ruby: {
    ...SCRIPTING,
    values: "-I -C -E",
    attached: "-i -F -x -W -K",
    roles: { "-e": "code", "-r": "source" },
    modes: { "-i": IN_PLACE },
  },
  "lua luajit": { ...SCRIPTING, values: "-l", roles: { "-e": "code" } },
  rscript: { ...SCRIPTING, roles: { "-e": "code" }, separator: "none" },
  julia: { ...SCRIPTING, values: "-t -p", roles: { "-e -E --eval --print": "code" } },
  osascript: { ...SCRIPTING, values: "-l -s", roles: { "-e": "code" } },
  "tclsh expect": { ...SCRIPTING, roles: { "-c": "code" }, separator: "none" },
  php: {
    ...SCRIPTING,
    values: "-c -t -S",
    roles: { "-r -B -R -E --run": "code", "-f --file": "script", "-d --define": "setting" },
    modes: { "-l": { operands: ["data"] } },
    example: "-d…",
  },
  "awk gawk mawk nawk": {
    values: "-F -v -i --assign --field-separator --include",
    complete: true,
    roles: { "-e --source": "code", "-f --file -E": "source" },
    operands: ["code", "filtered"],
    modes: { "-i --include": { operands: ["code", "write"] } },
    optionsFirst: true,
  },
  "sed gsed": {
    values: "-l",
    attached: "-i",
    complete: true,
    roles: { "-e --expression": "code", "-f --file": "source" },
    operands: ["code", "filtered"],
    modes: { "-i --in-place": { operands: ["code", "write"] } },
    example: "--expression=…",
  },
}
