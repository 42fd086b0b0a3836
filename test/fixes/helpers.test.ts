import { relative, sep } from "node:path"
import { describe, expect, it } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { lint } from "../../src/index.js"
import { flowFindings } from "../flow/tool.js"
import { writeFiles, writeProject } from "../support/index.js"
import { IMPORT, TOOL } from "./support.js"

const OTHER = ".opencode/tools/other.ts"
const GUARDS = ".opencode/guards.ts"
const READ = "return Bun.file(args.name).text()"
const PIPE = "return Bun.$`sh -c ${`greet ${args.name} | head`}`.text()"

const toolWith = (body: string, top = "", key = "args") => `${IMPORT}
${top}
export default tool({
  description: "Does one thing with its input",
  ${key}: { name: tool.schema.string().describe("A name") },
  async execute(args) {
    ${body}
  },
})
`

/** Makes all fixes, checks that no flow is left and that a second run has nothing to do, and gives what changed. */
function fixAll(files: Record<string, string>) {
  const cwd = writeProject(files)
  const { rewrites, dropped } = planFixes({ cwd }, true)
  const changed = Object.fromEntries(
    rewrites.map(({ file, after }) => [relative(cwd, file).replaceAll(sep, "/"), after]),
  )
  writeFiles(cwd, changed)
  expect([dropped, flowFindings(lint({ cwd }).findings), planFixes({ cwd }, true).rewrites]).toEqual([0, [], []])
  return changed
}

const declared = (text: string) => text.match(/(?<=^(?:export )?function )\w+/gm)

describe("the helpers of fixes", () => {
  it("are declared once in the only file that calls them", () => {
    const changed = fixAll({
      [TOOL]: toolWith(`await Bun.write("a/" + args.name, ""); await Bun.write("b/" + args.name, ""); ${PIPE}`),
    })
    expect(Object.keys(changed)).toEqual([TOOL])
    expect(declared(changed[TOOL]).sort()).toEqual(["ensureInside", "shellQuote"])
  })

  it("go into one module where several files have flaws, which a later run adds to", () => {
    const first = fixAll({ [TOOL]: toolWith(READ), [OTHER]: toolWith(READ) })
    expect(declared(first[GUARDS])).toEqual(["ensureInside"])
    expect(first[TOOL]).toContain(`${IMPORT}\nimport { ensureInside } from "../guards"\n`)
    const second = fixAll({
      ...first,
      [TOOL]: first[TOOL].replace("return", () => `if (Date.now()) ${PIPE}\n    return`),
    })
    expect(declared(second[GUARDS])).toEqual(["ensureInside", "shellQuote"])
    expect(second[TOOL]).toContain('import { ensureInside, shellQuote } from "../guards"')
  })

  it("leave alone a module and a function of the project that have their names", () => {
    const own = "const ensureInside = (folder, file) => file\nconst path = ensureInside"
    const changed = fixAll({ [TOOL]: toolWith(READ, own), [OTHER]: toolWith(READ), [GUARDS]: "export const a = 1\n" })
    expect(Object.keys(changed).sort()).toEqual([OTHER, TOOL])
    expect(changed[TOOL]).toContain("Bun.file(ensureInside2(context.worktree, args.name))")
    expect(changed[TOOL]).toContain("nodePath.relative(folder, file)")
  })

  it("follow the file's line ends, tabs, quotes and semicolons", () => {
    const styled = (text: string) =>
      text
        .replaceAll('"', "'")
        .replaceAll("  ", "\t")
        .replace(/(?<=plugin'|path'|text\(\)|return file|, file\)|`\)|^\}\))$/gm, ";")
        .replaceAll("\n", "\r\n")
    const plain = fixAll({ [TOOL]: toolWith(READ) })
    expect(fixAll({ [TOOL]: styled(toolWith(READ)) })[TOOL]).toBe(styled(plain[TOOL]))
  })

  it("have no types in JavaScript, and no import in CommonJS", () => {
    const library = ".opencode/lib/notes.cjs"
    const changed = fixAll({
      ".opencode/tools/run.js": toolWith("return notes.read(args.name)", 'import notes from "../lib/notes.cjs"'),
      [library]:
        '"use strict"\nconst fs = require("fs")\n\nexports.read = (name) => fs.readFileSync(`notes/${name}`, "utf8")\n',
    })
    expect(changed[library]).toContain('const fs = require("fs")\nconst path = require("node:path")\n')
    expect(changed[library]).toContain("function ensureInside(folder, file) {")
  })
})

describe("a helper of the project that takes a command", () => {
  const LIBRARY = ".opencode/lib/run.ts"
  const RUN = 'import { run } from "../lib/run"'
  const files = {
    [LIBRARY]:
      'import { execSync } from "node:child_process"\nexport const run = (line: string) => String(execSync(line))\n',
    [TOOL]: toolWith("return run(`greet --to=${args.name}`)", RUN),
  }

  it("is rewritten with all its calls, also in a file that OpenCode does not load", () => {
    const changed = fixAll({ ...files, ".opencode/tests/run.test.ts": `${RUN}\nrun("git status")\n` })
    expect(changed[LIBRARY]).toContain("(program: string, args: string[]) => String(execFileSync(program, args))")
    expect(changed[TOOL]).toContain('run("greet", [`--to=${args.name}`])')
    expect(changed[".opencode/tests/run.test.ts"]).toContain('run("git", ["status"])')
  })

  it("keeps its signature where it is passed on", () => {
    const changed = fixAll({
      ...files,
      ".opencode/lib/all.ts": 'import { run } from "./run"\nexport const all = (lines) => lines.map(run)\n',
    })
    expect(Object.keys(changed)).toEqual([TOOL])
    expect(changed[TOOL]).toContain("run(`greet --to=${shellQuote(args.name)}`)")
  })
})

describe("the fixes of flows", () => {
  it("reach a tool that starts to load in the same run", () => {
    const changed = fixAll({ [TOOL]: toolWith(READ, "", "parameters") })
    expect(changed[TOOL]).toContain("Bun.file(ensureInside(context.worktree, args.name))")
  })

  it("reach a hook, and take the worktree from its plugin", () => {
    const plugin = ".opencode/plugins/backup.ts"
    const changed = fixAll({
      [plugin]: `import { copyFileSync } from "node:fs"
export const Backup = async ({ worktree }) => ({
  "tool.execute.before": async (input, output) => copyFileSync("template", output.args.filePath),
})
`,
    })
    expect(changed[plugin]).toContain('copyFileSync("template", ensureInside(worktree, output.args.filePath))')
  })

  it("reach a script of the project that is written in JavaScript", () => {
    const changed = fixAll({
      [TOOL]: toolWith("return Bun.$`node scripts/show.mjs ${String(args.name)}`.text()"),
      "scripts/show.mjs": `import { execSync } from "node:child_process"
import { readFileSync } from "node:fs"

const name = process.argv[2]
execSync(\`greet \${name} | head\`)
console.log(readFileSync(\`notes/\${name}\`))
`,
    })
    expect(Object.keys(changed)).toEqual(["scripts/show.mjs"])
    expect(changed["scripts/show.mjs"]).toContain("greet ${shellQuote(name)} | head")
    expect(changed["scripts/show.mjs"]).toContain('ensureInside("notes", `notes/${name}`)')
  })

  it("are not made for a flaw in a shell script", () => {
    const cwd = writeProject({
      [TOOL]: toolWith("return Bun.$`bash scripts/run.sh ${String(args.name)}`.text()"),
      "scripts/run.sh": 'eval "$1"\n',
    })
    expect(flowFindings(lint({ cwd }).findings)).toMatchObject([{ rule: "shell-injection" }])
    expect(planFixes({ cwd }, true).rewrites).toEqual([])
  })

  it("are withheld where one would only trade the finding for another", () => {
    const cwd = writeProject({
      [TOOL]: toolWith('return Bun.$`sh -c ${`sqlite3 a.db "SELECT * FROM t WHERE ${args.name}"`}`.text()'),
    })
    expect(lint({ cwd }).findings.map(({ rule }) => rule)).toContain("shell-injection")
    expect(planFixes({ cwd }, true).rewrites).toEqual([])
  })
})
