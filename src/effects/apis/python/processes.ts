import type { View } from "../../../evaluate/view.js"
import { flat } from "../../../util/quick.js"
import { isModel, literal } from "../../parts.js"
import { combinations, type Reader } from "../../scan.js"
import { NO_SURROUNDINGS, runCommand } from "../../shell/run.js"
import { line, type Starter, wordArray } from "../processes.js"
import type { ApiRow } from "../row.js"
import { argumentIn, keywordsIn, positionalIn, pythonRow } from "./calls.js"

const isOn = (option: View): boolean =>
  option.kind !== "undefined" && option.kind !== "null" && option.constant() !== false && option.constant() !== 0

/** With `shell=True`, the first item of a list is the command line, and the others are only its parameters. */
const shellLine: Starter = (scan, values, input) => {
  for (const command of argumentIn(values, 0, "args cmd command")?.options() ?? []) {
    const lines = command.kind === "array" ? command.lists().flatMap((items) => items.slice(0, 1)) : [command]
    for (const text of lines) line("posix")(scan, [text, ...keywordsIn(values)], input)
  }
}

const popen: Starter = (scan, values, input) => {
  const [command, shell] = [argumentIn(values, 0, "args"), argumentIn(values, Infinity, "shell")]
  const direct = (): void => command && wordArray(scan, [command, ...keywordsIn(values)], input)
  if (!shell) return direct()
  // A helper that takes either a list or a line sets `shell` to match.
  shell.forEachOption((option) => (isOn(option) ? shellLine(scan, values, input) : direct()))
}

/** The words are the call's own arguments. `skipped` are the places of those that are no word, such as `argv[0]`. */
const spreadWords =
  (lead: readonly string[], ...skipped: number[]): Starter =>
  (scan, values, input) => {
    const given = positionalIn(values).filter((view, index) => !skipped.includes(index) && view.kind !== "object")
    for (const choice of combinations(given.map((view) => scan.wordLists(view))))
      runCommand(scan, [...lead.map((word) => [literal(word)]), ...flat(choice)], { ...NO_SURROUNDINGS, input })
  }

/** `os.execv(program, argv)`, where the first of `argv` is only the program's name for itself. */
const programAndList =
  (start: number): Starter =>
  (scan, values) => {
    const [program, list] = values.slice(start)
    for (const first of scan.texts(program))
      for (const words of list ? scan.wordLists(list) : [])
        runCommand(scan, [first, ...words.slice(1)], NO_SURROUNDINGS)
  }

/** A row for the call, and one for what is written to the process's standard input. */
function processRows(modules: string, members: string, starter: Starter): ApiRow[] {
  const feeds: Reader = (scan) => {
    const given = argumentIn(scan.call.arguments, 0, "input")
    const input = scan.texts(given).filter((text) => text.some(isModel))
    if (input.length === 0) return
    starter(scan, scan.call.earlierArguments.at(-1) ?? [], input)
    scan.keepOnly(scan.modelParts(given))
  }
  return [
    pythonRow(modules, members, (scan) => starter(scan, scan.call.arguments, [])),
    pythonRow(modules, members.replace(/\S+/g, "$&().communicate $&().stdin.write $&().write $&().sendline"), feeds),
  ]
}

/** A method of GitPython's `repo.git` is a subcommand. */
const runsGit: Reader = (scan) => {
  const subcommand = scan.call.name.split(".").at(-1)?.replaceAll("_", "-") ?? ""
  spreadWords(subcommand === "execute" ? [] : ["git", subcommand])(scan, scan.call.arguments, [])
}

const commandLine: Starter = (scan, values, input) => line("none")(scan, values, input)

export const processApis = (): ApiRow[] => [
  ...processRows("subprocess", "run call check_call check_output Popen", popen),
  ...processRows("subprocess", "getoutput getstatusoutput", shellLine),
  ...processRows("os", "system popen", shellLine),
  ...processRows("os", "execl execlp execle execlpe", spreadWords([], 1)),
  ...processRows("os", "spawnl spawnlp", spreadWords([], 0, 2)),
  ...processRows("os", "execv execvp execve execvpe posix_spawn posix_spawnp", programAndList(0)),
  ...processRows("os", "spawnv spawnvp spawnve spawnvpe", programAndList(1)),
  ...processRows("asyncio", "create_subprocess_shell subprocess.create_subprocess_shell", shellLine),
  ...processRows("asyncio", "create_subprocess_exec subprocess.create_subprocess_exec", spreadWords([])),
  ...processRows("pty", "spawn", popen),
  ...processRows("pexpect", "spawn run", commandLine),
  ...processRows("paramiko", "*.exec_command", shellLine),
  ...processRows("fabric invoke", "run *.run *.sudo *.local", shellLine),
  pythonRow("git", "*.git.* Git().* cmd.Git().*", runsGit),
]
