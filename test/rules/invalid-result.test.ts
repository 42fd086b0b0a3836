import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { toolProject, toolProject2 } from "../tools/sources.js"

const HELPERS =
  'import fs from "node:fs"; import { execSync } from "node:child_process"; const load = async () => "text", count = async () => 3, rows = () => [1]'
const on1 = (execute: string) => findingsOf("invalid-result", toolProject({ execute }, HELPERS))
const on2 = (execute: string, output?: string) =>
  findingsOf("invalid-result", toolProject2({ input: "z.object({ a: z.string() })", execute, output }))

it.each([
  "async () => 3",
  "async () => true",
  "async () => null",
  "async () => {}",
  "async () => rows()",
  "async () => count()",
  "async ({ a }) => Number(a) * 2",
  "async ({ a }) => String(a).length",
  'async ({ a }) => String(a).split(",")',
  "async () => ({ ok: true })",
  'async () => ({ content: "text" })',
  "async () => ({ output: 3 })",
  'async ({ a }) => { if (a) return "text" }',
  'async ({ a }) => (a ? "text" : { error: "none" })',
  'async () => { try { return await fetch("https://example.com").then((r) => r.text()) } catch { return { error: 1 } } }',
  "async () => await Bun.$`ls`.quiet()",
  'async () => fetch("https://example.com")',
  'async () => execSync("ls", { cwd: "." })',
  'async () => fs.promises.readFile("a.txt")',
  'async () => fs.readdirSync(".")',
  "async () => Date.now()",
  "async () => (await Bun.$`ls`).stdout",
  'async () => Bun.write("a.txt", "text")',
  '() => execSync("ls").toString()',
  "() => JSON.stringify(rows())",
  '() => "text"',
  '"text"',
])("reports on 1.x: %s", (execute) => {
  expect(on1(execute)).toHaveLength(1)
})

it.each([
  "async ({ a }) => a",
  "async ({ a }) => a.trim()",
  "async ({ a, b }) => a + b",
  "async ({ a }) => Number(a).toString(16)",
  "async ({ a }) => `${Number(a)}`",
  "async ({ a }) => ({ output: String(Number(a)).trim() })",
  "async () => JSON.stringify(rows())",
  "async () => (await count()).toFixed(1)",
  'async () => ({ title: "T", output: await load(), metadata: {} })',
  'async () => execSync("ls", { encoding: "utf8" })',
  'async () => fs.promises.readFile("a.txt", "utf8")',
  "() => load()",
  '() => Promise.resolve("text")',
  '() => new Promise((resolve) => setTimeout(() => resolve("text"), 1))',
  "() => Bun.$`ls`.text()",
  'async () => { throw new Error("no") }',
  'async ({ a }) => { switch (a) { case "x": return "x"; default: throw new Error("no") } }',
  'async () => { while (true) if (Math.random() > 0.5) return "text" }',
  'async ({ a }) => ({ x: "left", y: "right" })[a]',
  'async () => { for (let n = 0; n < 3; n++) { try { return await load() } catch (e) { if (n === 2) throw e } } throw new Error("no") }',
])("accepts on 1.x: %s", (execute) => {
  expect(on1(execute)).toEqual([])
})

it("takes a switch over every value of an enum for complete", () => {
  const execute = 'async ({ a }) => { switch (a) { case "x": return "left"; case "y": return "right" } }'
  expect(findingsOf("invalid-result", toolProject({ args: '{ a: z.enum(["x", "y"]) }', execute }))).toEqual([])
})

it.each([
  'async () => "text"',
  "async () => {}",
  'async () => ({ output: "text" })',
  'async () => ({ text: "text" })',
  "async () => ({ content: { a: 1 } })",
  "async () => [1]",
  '() => ({ content: "text" })',
])("reports on 2.x: %s", (execute) => {
  expect(on2(execute)).toHaveLength(1)
})

it.each([
  "async ({ a }) => ({ content: a, metadata: {} })",
  'async () => ({ content: [{ type: "text", text: "text" }] })',
  '() => Promise.resolve({ content: "text" })',
])("accepts on 2.x: %s", (execute) => {
  expect(on2(execute)).toEqual([])
})

it("wants `output` on 2.x exactly when the tool declares one", () => {
  expect(on2("async () => ({ output: 3 })", "z.number()")).toEqual([])
  expect(on2('async () => ({ content: "3" })', "z.number()")).toHaveLength(1)
})

it("knows the type of a checked argument that is returned as it came", () => {
  const execute = "async ({ a }) => a"
  expect(findingsOf("invalid-result", toolProject({ args: "{ a: z.string() }", execute }))).toEqual([])
  expect(findingsOf("invalid-result", toolProject2({ input: "z.object({ a: z.string() })", execute }))).toHaveLength(1)
})

it.each([
  ["a + b", 1],
  ["a", 1],
  ["String(a + b)", 0],
  ['a + "px"', 0],
])("goes by the declared types in %s", (result, count) => {
  const project = toolProject({ args: "{ a: z.number(), b: z.number() }", execute: `async ({ a, b }) => ${result}` })
  expect(findingsOf("invalid-result", project)).toHaveLength(count)
})

it.each(["Bun.$`ls`.text()", 'require("node:fs").readFileSync("a.txt", "utf8")'])("takes %s for text", (call) => {
  expect([on1(`async () => ${call}`).length, on2(`async () => ${call}`).length]).toEqual([0, 1])
})
