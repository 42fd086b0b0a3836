import { expect, it } from "vitest"
import { rulesOf, toolProject, toolProject2 } from "../tools/sources.js"

const FIELD = 'z.string().describe("A")'
const FRAGMENT = '{ type: "string", description: "A" }'

it.each([
  `z.object({ a: ${FIELD} })`,
  `{ type: "object", properties: { a: ${FRAGMENT} } }`,
  '{ a: "string" }',
  "{ a: String }",
  `{ a: ${FIELD}, b: ${FRAGMENT} }`,
  `{ a: ${FIELD}, b: z.string }`,
  `{ a: { b: ${FIELD} } }`,
  '{ a: old.string().describe("A") }',
  '["a"]',
])("reports the 1.x args %s", (args) => {
  expect(rulesOf(toolProject({ args }, 'import { z as old } from "zod/v3"'))).toEqual(["invalid-args-schema"])
})

it.each([
  "{}",
  "undefined",
  `z.object({ a: ${FIELD} }).shape`,
  `z.object({ a: ${FIELD} }).extend({ b: ${FIELD} }).pick({ b: true }).shape`,
  `{ a: ${FRAGMENT} }`,
  `{ type: ${FIELD}, properties: ${FIELD} }`,
  `{ type: ${FRAGMENT}, properties: ${FRAGMENT} }`,
  `{ a: ${FIELD}, ...(process.env.MORE ? { b: ${FIELD} } : {}) }`,
])("accepts the 1.x args %s", (args) => {
  expect(rulesOf(toolProject({ args }))).toEqual([])
})

it("takes the version of zod from the manifest in the config folder", () => {
  const files = toolProject({ args: '{ a: own.string().describe("A") }' }, 'import { z as own } from "zod"')
  const manifest = (range: string) => `{ "dependencies": { "zod": "${range}" } }`
  expect(rulesOf({ ...files, ".opencode/package.json": manifest("^3.23.0") })).toEqual(["invalid-args-schema"])
  expect(rulesOf({ ...files, ".opencode/package.json": manifest("^4.1.0") })).toEqual([])
  expect(rulesOf({ ...files, "package.json": manifest("^3.23.0") })).toEqual([])
})

it.each([
  { input: `{ a: ${FIELD} }` },
  { input: `{ a: ${FRAGMENT} }` },
  { input: `{ type: "object", properties: { a: ${FIELD} } }` },
  { input: "z.string()" },
  { input: undefined, args: `{ a: ${FIELD} }` },
])("reports the 2.x input %j", (parts) => {
  expect(rulesOf(toolProject2(parts))).toEqual(["invalid-args-schema"])
})

it.each([undefined, "{}", '{ type: "object" }', `z.object({ a: ${FIELD} }).refine(Boolean)`])(
  "accepts the 2.x input %s",
  (input) => {
    expect(rulesOf(toolProject2({ input }))).toEqual([])
  },
)
