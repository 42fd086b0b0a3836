import fc from "fast-check"
import { execFileSync } from "node:child_process"
import { describe, expect, it } from "vitest"
import { splitCommand } from "../../src/fixes/shell/words.js"
import { expectFixed, IMPORT, TOOL } from "./support.js"

const RULE = "shell-injection"
const SYNC = 'import { execSync } from "node:child_process"'
const FILE_SYNC = 'import { execFileSync } from "node:child_process"'

const toolWith = (top: string, body: string) => ({
  [TOOL]: `${IMPORT}\n${top}\nexport default tool({
  description: "Run a program",
  args: { a: tool.schema.string(), flags: tool.schema.string(), b: tool.schema.array(tool.schema.string()) },
  async execute(args, context) {
    ${body}
    return "done"
  },
})\n`,
})

describe("turning a shell string into an argument array", () => {
  it.each([
    ["`greet ${args.a}`", '"greet", [String(args.a)]'],
    ['`greet --to="${args.a}" \'two words\' ""`', '"greet", [`--to=${args.a}`, "two words", ""]'],
    ['"greet -n " + args.a.trim()', '"greet", ["-n", String(args.a.trim())]'],
    ["`greet ${JSON.stringify(args.a)}`", '"greet", [String(args.a)]'],
    ['`greet -- ${args.b.join(" ")}`', '"greet", ["--", ...args.b.map(String)]'],
    ["`greet '$HOME `+`${args.a}'`", '"greet", [`$HOME ${args.a}`]'],
    [
      '`greet ${args.a}`, { shell: "/bin/bash", cwd: context.directory }',
      '"greet", [String(args.a)], { cwd: context.directory }',
    ],
  ])("splits %s", (before, after) => {
    expectFixed(toolWith(SYNC, `execSync(${before})`), RULE, toolWith(FILE_SYNC, `execFileSync(${after})`))
  })

  const LINE = "`greet ${args.a}`"
  const LIST = '"greet", [String(args.a)]'
  const WHOLE = '["greet", String(args.a)]'

  it.each(["(execSync as any)", "(<any>execSync)"])("keeps `return` apart from what replaces %s", (callee) => {
    const [before, after] = [`return${callee}(${LINE})`, `return execFileSync(${LIST})`]
    expectFixed(toolWith(SYNC, before), RULE, toolWith(FILE_SYNC, after))
  })

  const PROMISIFY = 'import { promisify } from "util"'

  it.each([
    ['import cp from "child_process"', `cp.execSync(${LINE})`, undefined, `cp.execFileSync(${LIST})`],
    [
      SYNC,
      `execSync("a | b"); execSync(${LINE})`,
      SYNC.replace(" }", ", execFileSync }"),
      `execSync("a | b"); execFileSync(${LIST})`,
    ],
    [SYNC, `execSync(${LINE});`.repeat(3), FILE_SYNC, `execFileSync(${LIST});`.repeat(3)],
    [
      'const { execSync: run } = require("child_process")',
      `run(${LINE})`,
      'const { execFileSync } = require("child_process")',
      `execFileSync(${LIST})`,
    ],
    [
      `${PROMISIFY}\nimport { exec } from "child_process"\nconst execAsync = promisify(exec)`,
      `await execAsync(${LINE}); await execAsync(${LINE})`,
      `${PROMISIFY}\nimport { execFile } from "child_process"\nconst execFileAsync = promisify(execFile)`,
      `await execFileAsync(${LIST}); await execFileAsync(${LIST})`,
    ],
    [
      SYNC,
      `const line = ${LINE}; execSync(line)`,
      FILE_SYNC,
      'const line = [String(args.a)]; execFileSync("greet", [...line])',
    ],
    ['import { spawn } from "child_process"', `spawn("sh", ["-c", ${LINE}])`, undefined, `spawn(${LIST})`],
    ['import { spawn } from "child_process"', `spawn(${LINE}, { shell: true })`, undefined, `spawn(${LIST}, {})`],
    ["", `Bun.spawn(["bash", "-c", ${LINE}])`, undefined, `Bun.spawn(${WHOLE})`],
    ["", `Bun.spawnSync({ cmd: ["/bin/sh", "-c", ${LINE}] })`, undefined, `Bun.spawnSync({ cmd: ${WHOLE} })`],
    ["", `await Bun.$\`bash -c \${${LINE}}\``, undefined, `await Bun.$\`\${${WHOLE}}\``],
    ["", `await Bun.$\`\${{ raw: ${LINE} }}\`.text()`, undefined, `await Bun.$\`\${${WHOLE}}\`.text()`],
  ])("rewrites %s %s", (top, body, newTop, newBody) => {
    expectFixed(toolWith(top, body), RULE, toolWith(newTop ?? top, newBody))
  })

  it.skipIf(process.platform === "win32")("splits words as sh does", () => {
    const text = fc.string({ unit: fc.constantFrom(..."ab  \t'\"-=%#~{},!$\\*"), maxLength: 10 })
    const commands = fc.sample(text, { seed: 5, numRuns: 3000 }).flatMap((line) => {
      const split = splitCommand([`show ${line}`])
      return split ? [{ line, expected: split.words.map((word) => `<${word.join("")}>`).join("") }] : []
    })
    const show = 'show() { for word; do printf "<%s>" "$word"; done; echo; }\n'
    const input = show + commands.map(({ line }) => `show ${line}\n`).join("")
    const printed = execFileSync("sh", { input, encoding: "utf8" }).split("\n").slice(0, -1)
    expect(commands.length).toBeGreaterThan(500)
    expect(printed).toEqual(commands.map(({ expected }) => expected))
  })
})
