// The command carries a trimmed copy of TypeScript's parser. It must read code as the whole one does.
import { readdirSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { ts as whole } from "ts-morph"
import { expect, test } from "vitest"

const ROOT = join(import.meta.dirname, "../..")
const { ts: trimmed } = createRequire(import.meta.url)(join(ROOT, "dist/vendor/ts-morph.js"))

function readWith(ts, text, name = "tool.ts") {
  const source = ts.createSourceFile(name, text, whole.ScriptTarget.Latest)
  const nodes = []
  const visit = (node) => {
    nodes.push([node.kind, node.getStart(source), node.end, node.flags, node === source ? "" : node.text].join())
    node.forEachChild(visit)
  }
  visit(source)
  return { nodes, errors: source.parseDiagnostics.map(({ start, code }) => [start, code]) }
}

test("the linter's own source gives the same trees", () => {
  const names = readdirSync(join(ROOT, "src/evaluate"), { recursive: true }).filter((name) => name.endsWith(".ts"))
  expect(names.length).toBeGreaterThan(20)
  for (const name of names) {
    const text = readFileSync(join(ROOT, "src/evaluate", name), "utf8")
    expect(readWith(trimmed, text).nodes.join(" ")).toBe(readWith(whole, text).nodes.join(" "))
  }
})

test.each([
  "export const page = await (fetch(url))",
  "export const first = 1\nawait [first]\nconst last = await `text`\nlet after",
  "import x from 'x'\nfunction plain() { return await (x) }\nawait /a/.test(x)",
  "}\nexport const names = { await: 1 }",
  "export const same = (await) => await\nnamespace Inner { await (1) }",
  'import await from "x"\ntype await = 1',
  "const await = 1\nawait (2)",
  "export const names = { await: 1 }\nnames.await",
  "export class A { static #b = 1; @mark c?: string; constructor(private d = <T,>(e: T) => e) {} }",
  "export const a = b ? (c): d => e",
  "export const broken = (a, b => {",
  "export default tool({ args: { a: }, async execute( {} })",
])("%j gives the same tree and errors", (text) => {
  for (const name of ["tool.ts", "tool.js"]) expect(readWith(trimmed, text, name)).toEqual(readWith(whole, text, name))
})
