import { spawnSync } from "node:child_process"
import { describe, expect, it } from "vitest"
import { literal } from "../../src/effects/parts.js"
import { programNamed } from "../../src/effects/programs/index.js"
import { readArguments } from "../../src/effects/shell/arguments.js"
import { writeProject } from "../support/project.js"

// A switch that the table takes for an option with a value hides the operand after it. These programs list their
// options in a regular form, so each switch of each subcommand can be checked against the table.

const home = writeProject({}, { git: false })

function printed(...[program, ...words]: string[]) {
  const env = { PATH: process.env.PATH, HOME: home }
  const { stdout, stderr } = spawnSync(program, words, { encoding: "utf8", cwd: home, env })
  return stdout + stderr
}

/** `  -f, --force   Text`, or kubectl's `  -f, --follow=false:`. A value's name would follow after one space. */
const SWITCH = /^ +(?:(-\w), )?(--[\w-]+)(?:=(?:true|false):$|$| {2,})/gm

const switchesIn = (help: string) =>
  [...help.matchAll(SWITCH)].flatMap(([, short, long]) => (short ? [short, long] : long))

function subcommandsIn(help: string) {
  const sections = help.split(/^(?=\S)/m).filter((section) => /^(?!alias).*commands/i.test(section))
  return sections.flatMap((section) => [...section.matchAll(/^ {2}([a-z][\w-]*)[:*]? /gm)].map(([, name]) => name))
}

/** The switches of a command after which the linter would not see an operand. */
function hiding([name, ...subcommand]: string[], help: string) {
  return switchesIn(help)
    .filter((option) => {
      const words = [...subcommand, option, "operand"].map((word) => [literal(word)])
      const last = readArguments(name, programNamed(name), words).at(-1)
      return last && !last.isOperand
    })
    .map((option) => [name, ...subcommand, option].join(" "))
}

function hidingBelow(command: string[]): string[] {
  const help = printed(...command, "--help")
  const subcommands = command.length < 3 ? subcommandsIn(help) : []
  // After a switch of a group of commands comes a subcommand, which the code writes.
  return subcommands.length > 0 ? subcommands.flatMap((name) => hidingBelow([...command, name])) : hiding(command, help)
}

describe.skipIf(process.env.CONFORMANCE_SHORT)("no switch is taken for an option with a value", () => {
  it.each(["gh", "docker", "kubectl", "helm"])("%s", (program) => {
    expect(subcommandsIn(printed(program, "--help")).length).toBeGreaterThan(10)
    expect(hidingBelow([program])).toEqual([])
  })

  it("git", () => {
    printed("git", "init")
    const subcommands = printed("git", "--list-cmds=builtins").trim().split("\n")
    expect(subcommands).toContain("cherry-pick")
    expect(subcommands.flatMap((name) => hiding(["git", name], printed("git", name, "-h")))).toEqual([])
  })

  it.each("curl wget rg fdfind grep sort diff ls du tar make psql pg_dump".split(" "))("%s", (program) => {
    const help = printed(program, "--help", ...(program === "curl" ? ["all"] : []))
    expect(switchesIn(help)).not.toEqual([])
    expect(hiding([program], help)).toEqual([])
  })
})
