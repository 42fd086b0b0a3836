import { expect, it } from "vitest"
import { brief, findingsOf } from "../support/index.js"
import { definition, IMPORT, rulesOf, TOOL_FILE, toolProject, toolProject2, WITH_ZOD } from "../tools/sources.js"

const withField = (field: string, before = "") => toolProject({ args: `{ a: ${field} }` }, before)

it.each([
  "z.string()",
  "z.string().optional()",
  'z.string().describe("")',
  'z.string().meta({ title: "A" })',
  'z.object({ b: z.string().describe("B") })',
  '{ type: "string" }',
])("reports %s", (field) => {
  expect(rulesOf(withField(field))).toEqual(["missing-describe"])
})

it.each([
  ["min", 'z.string().describe("A").min(1)'],
  ["int", 'z.number().describe("A").int().optional()'],
  ["trim", 'z.string().describe("A").trim()'],
  ["refine", 'z.string().describe("A").refine(Boolean)'],
  ["email", 'z.string().describe("A").email()'],
  ["max", 'z.array(z.string()).describe("A").max(3)'],
  ["extend", 'z.object({}).describe("A").extend({})'],
])("says that .%s() loses the description", (check, field) => {
  expect(findingsOf("missing-describe", withField(field))).toMatchObject([
    { message: expect.stringContaining(`\`.${check}()\``) },
  ])
})

it.each([
  'z.string().min(1).describe("A")',
  'z.string().describe("old").min(1).describe("A")',
  'z.string().describe("A").optional()',
  'z.string().describe("A").optional().refine(Boolean)',
  'z.string().describe("A").nullable()',
  'z.string().describe("A").nullish()',
  'z.string().describe("A").array()',
  'z.string().describe("A").or(z.number())',
  'z.string().describe("A").transform((text) => text.length)',
  'z.string().describe("A").pipe(z.string())',
  'z.optional(z.string().describe("A"))',
  'z.string().meta({ description: "A" })',
  "z.string().describe(process.env.HELP)",
  'z.object({ b: z.string() }).describe("A")',
  '{ type: "string", description: "A" }',
])("accepts %s", (field) => {
  expect(rulesOf(withField(field))).toEqual([])
})

it("trusts the project's own zod to keep a description", () => {
  const source = `import { z } from "zod"\nexport default ${definition({ args: '{ a: z.string().describe("A").min(1) }' })}`
  expect(rulesOf({ ...WITH_ZOD, [TOOL_FILE]: source })).toEqual([])
})

it("looks inside arguments with the option `nested`", () => {
  const files = {
    ...withField('z.array(z.object({ b: z.string() })).describe("A")'),
    ".opencode-lintrc.json": '{ "rules": { "missing-describe": ["warning", { "nested": true }] } }',
  }
  expect(findingsOf("missing-describe", files)).toMatchObject([{ message: expect.stringContaining("`a[].b`") }])
})

it("reports a shared argument once, where it is written", () => {
  const findings = findingsOf("missing-describe", {
    ".opencode/lib/args.ts": `${IMPORT}export const args = { page: tool.schema.number() }`,
    [TOOL_FILE]: `import { args } from "../lib/args"
export const a = ${definition({ args: "args" })}, b = ${definition({ args: "{ ...args }" })}`,
  })
  expect(brief(findings)).toEqual(["missing-describe .opencode/lib/args.ts:2"])
  expect(findings[0].tools).toEqual(["demo_a", "demo_b"])
})

it.each([
  ["z.object({ a: z.string() })", ".describe("],
  ['{ type: "object", properties: { a: { type: "string" } } }', "Give it a `description`"],
  ["Schema.Struct({ a: Schema.String })", ".annotate("],
])("gives the advice that suits %s", (input, advice) => {
  expect(findingsOf("missing-describe", toolProject2({ input }, 'import { Schema } from "effect"'))).toMatchObject([
    { advice: expect.stringContaining(advice) },
  ])
})
