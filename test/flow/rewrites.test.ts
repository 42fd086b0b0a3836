import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { lintFiles } from "../support/index.js"
import { verdictOf } from "./tool.js"

// A tool is generated from a meaning and a style. The meaning fixes the verdict; the style must not matter.

/** The text `built` is the value with `around` on its sides. */
const use = (module: string, member: string, values: string, ...around: string[]) => ({
  module,
  member,
  values,
  around,
})

const SHELL = use("child_process", "execSync", "built", "echo ", " | wc -c")
const QUOTED = use("child_process", "execSync", "built", "echo '", "'")
const OPTION = use("child_process", "execFileSync", '"git", ["log", built]', "", "..HEAD")
const PATH = use("fs", "readFileSync", "built", "notes/", ".md")
const HOST = use("https", "get", "built", "https://", ".example.com/")
const CODE = use("vm", "runInThisContext", "built", "2 * (", ")")
const SQL = use("child_process", "execFileSync", '"psql", ["-c", built]', "SELECT ", "")
const STATEMENT = { ...SQL, around: ["", " LIMIT 1"] }

const WORD = String.raw`/^\w+$/.test(#)`

/** `test` must hold of the value `#`, and `clean` is applied to it. */
type Meaning = typeof SHELL & { verdict: string; test?: string; clean?: string }

const MEANINGS: Meaning[] = [
  { verdict: "shell-injection", ...SHELL },
  { verdict: "shell-injection", ...SHELL, test: String.raw`/^\w+/.test(#)` },
  { verdict: "shell-injection", ...SHELL, clean: "JSON.stringify(#)" },
  { verdict: "clean", ...SHELL, test: WORD },
  { verdict: "clean", ...SHELL, test: '["a", "b"].includes(#)' },
  { verdict: "clean", ...SHELL, clean: "Number(#)" },
  { verdict: "shell-injection", ...QUOTED, clean: `#.replace("'", "")` },
  { verdict: "clean", ...QUOTED, clean: String.raw`#.replace(/'/g, "'\\''")` },
  { verdict: "option-injection", ...OPTION, test: String.raw`/^[\w-]+$/.test(#)` },
  { verdict: "clean", ...OPTION, test: '!#.startsWith("-")' },
  { verdict: "path-traversal", ...PATH },
  { verdict: "weak-guard", ...PATH, test: '!#.startsWith("..")' },
  { verdict: "clean", ...PATH, test: '!#.includes("..")' },
  { verdict: "unrestricted-url", ...HOST },
  { verdict: "clean", ...HOST, test: WORD },
  { verdict: "code-injection", ...CODE },
  { verdict: "clean", ...CODE, clean: String.raw`#.replace(/\D/g, "")` },
  { verdict: "sql-injection", ...SQL },
  { verdict: "clean", ...SQL, test: WORD },
  { verdict: "sql-without-select-guard", ...STATEMENT },
  { verdict: "weak-guard", ...STATEMENT, test: "/^select /i.test(#)" },
]

const quote = JSON.stringify

/** Each gives the statements that bind a function, and the expression that names it. */
const IMPORTS: Record<string, (module: string, member: string) => [top: string, callee: string]> = {
  named: (module, member) => [`import { ${member} } from "node:${module}"`, member],
  renamed: (module, member) => [`import { ${member} as act } from "${module}"`, "act"],
  namespace: (module, member) => [`import * as all from "node:${module}"`, `all.${member}`],
  default: (module, member) => [`import all from "${module}"`, `all["${member}"]`],
  required: (module, member) => [`const { ${member}: act } = require("${module}")`, "act"],
  inline: (module, member) => ["", `require("node:${module}").${member}`],
  dynamic: (module, member) => ["", `(await import("node:${module}")).${member}`],
}

/** Each leaves the text in `built`. */
const TEXTS: Record<string, (before: string, value: string, after: string) => string> = {
  template: (before, value, after) => `const built = \`${before}\${${value}}${after}\``,
  plus: (before, value, after) => `const built = ${quote(before)} + ${value} + ${quote(after)}`,
  appended: (before, value, after) => `let built = ${quote(before)}; built += ${value}; built += ${quote(after)}`,
  concat: (before, value, after) => `const built = ${quote(before)}.concat(${value}, ${quote(after)})`,
  joined: (before, value, after) => `const built = [${quote(before)}, ${value}, ${quote(after)}].join("")`,
  pushed: (before, value, after) =>
    `const bits = [${quote(before)}]; bits.push(${value}); const built = [...bits, ${quote(after)}].join("")`,
}

/** Each runs `rest` only where `test` holds of `value`. Helpers go into the first string. */
const GUARDS: Record<string, (test: (of: string) => string, value: string, rest: string) => [string, string]> = {
  returning: (test, value, rest) => ["", `if (!(${test(value)})) return; ${rest}`],
  throwing: (test, value, rest) => ["", `if (!(${test(value)})) throw new Error("no"); ${rest}`],
  nested: (test, value, rest) => ["", `if (${test(value)}) { ${rest} }`],
  stored: (test, value, rest) => ["", `const fine = ${test(value)}; if (!fine) return; ${rest}`],
  predicate: (test, value, rest) => [`const isFine = (it) => ${test("it")}`, `if (!isFine(${value})) return; ${rest}`],
  assertion: (test, value, rest) => [
    `function insist(it) { if (!(${test("it")})) throw new Error("no") }`,
    `insist(${value}); ${rest}`,
  ],
  problem: (test, value, rest) => [
    `function problemOf(it) { return ${test("it")} ? undefined : "bad: " + it }`,
    `const problem = problemOf(${value}); if (problem) return; ${rest}`,
  ],
}

/** Each defines `work`, which runs `body` with its argument in `value`. */
const WRAPPERS: Record<string, (value: string, body: string) => string> = {
  function: (value, body) => `async function work(${value}) { ${body} }`,
  destructuring: (value, body) =>
    `const inner = async ({ held: ${value} }) => { ${body} }\nconst work = (held) => inner({ held })`,
  closure: (value, body) => `const make = (${value}) => async () => { ${body} }\nconst work = (it) => make(it)()`,
  class: (value, body) =>
    `class Job { constructor(it) { this.it = it } async run() { const ${value} = this.it; ${body} } }
     const work = (it) => new Job(it).run()`,
  callback: (value, body) => `const work = (it) => Promise.all([it].map(async (${value}) => { ${body} }))`,
  promise: (value, body) =>
    `const work = (it) => new Promise((done) => done(it)).then(async (${value}) => { ${body} })`,
  loop: (value, body) => `async function work(...given) { for (const ${value} of given) { ${body} } }`,
  attempt: (value, body) => `async function work(${value}) { try { ${body} } finally { console.log("done") } }`,
}

const PARAMETERS: Record<string, (name: string) => [parameter: string, value: string]> = {
  member: (name) => ["args", `args.${name}`],
  computed: (name) => ["given", `given["${name}"]`],
  destructured: (name) => [`{ ${name}: sent }`, "sent"],
  rest: (name) => ["{ ...others }", `others.${name}`],
}

const keyOf = (table: object) => fc.constantFrom(...Object.keys(table))

const styles = fc.record({
  name: fc.constantFrom("topic", "exec", "path", "safeValue", "données"),
  import: keyOf(IMPORTS),
  text: keyOf(TEXTS),
  guard: keyOf(GUARDS),
  wrapper: keyOf(WRAPPERS),
  parameter: keyOf(PARAMETERS),
  place: fc.constantFrom("tool", "library", "re-export"),
})

function filesOf(id: string, { module, member, values, around, test, clean = "#" }: Meaning, style) {
  const [binding, callee] = IMPORTS[style.import](module, member)
  const act = `${TEXTS[style.text](around[0], clean.replace("#", style.name), around[1])}; await ${callee}(${values})`
  const [helper, body] = test ? GUARDS[style.guard]((of) => test.replace("#", of), style.name, act) : ["", act]
  const work = [binding, helper, WRAPPERS[style.wrapper](style.name, body)].join("\n")
  const [parameter, value] = PARAMETERS[style.parameter](style.name)
  const source = `import { tool } from "@opencode-ai/plugin"
${style.place === "tool" ? work : `import { work } from "../lib/${id}${style.place === "library" ? "" : "-index.js"}"`}
export default tool({
  description: "Does one thing with the text that it is given",
  args: { ${style.name}: tool.schema.string().describe("Any text") },
  async execute(${parameter}) { await work(${value}); return "done" },
})`
  return [
    [`.opencode/tools/${id}.ts`, source],
    [`.opencode/lib/${id}.ts`, `${work}\nexport { work }`],
    [`.opencode/lib/${id}-index.ts`, `export * from "./${id}"`],
  ]
}

describe("rewrites that keep a tool's meaning", () => {
  const seed = Number(process.env.SEED ?? 1)

  it.each(MEANINGS.map((meaning, index) => [meaning.verdict, index] as const))("keep %s (meaning %i)", (_, index) => {
    const meaning = MEANINGS[index]
    const tools = fc
      .sample(styles, { seed: seed + index, numRuns: 15 })
      .map((style, n) => filesOf(`t${n}`, meaning, style))
    const { findings, projects } = lintFiles(Object.fromEntries(tools.flat()))
    expect(projects[0].tools).toHaveLength(tools.length)
    for (const [[file, source], [, library]] of tools) {
      const own = findings.filter((finding) => finding.file === file)
      expect.soft(verdictOf(own), `${source}\n${library}`).toBe(meaning.verdict)
    }
  })
})
