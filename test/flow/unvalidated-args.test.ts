import { describe, expect, it } from "vitest"
import { lintFiles } from "../support/index.js"
import { flowFindings, verdictOf } from "./tool.js"

const IMPORTS =
  'import { z } from "zod"\nimport { Schema } from "effect"\nimport { execSync } from "node:child_process"'
const ECHO = "String(execSync(`echo ${args.value}`))"

const onVersion1 = (schema: string, result: string) =>
  lintFiles({
    ".opencode/tools/job.ts": `${IMPORTS}
      export default { description: "Does a job", args: { value: ${schema} }, execute: async (args) => ${result} }`,
  }).findings

const onVersion2 = (input: string, result: string) =>
  lintFiles(
    {
      ".opencode/plugins/job.ts": `${IMPORTS}
        const job = { name: "job", description: "Does a job", input: ${input}, execute: async (args) => ({ content: ${result} }) }
        export default { id: "job", setup: (ctx) => ctx.tool.transform((tools) => tools.add(job)) }`,
    },
    { opencode: 2 },
  ).findings

describe("on OpenCode 1.x", () => {
  it.each([
    ["z.array(z.enum(['a']))", "unvalidated-args"],
    ["z.union([z.literal('a'), z.literal('b')])", "unvalidated-args"],
    ["z.string().uuid()", "unvalidated-args"],
    ["z.string().refine((text) => /^\\w+$/.test(text))", "unvalidated-args"],
    ["{ type: 'string', enum: ['a'] }", "unvalidated-args"],
    ["z.coerce.number()", "unvalidated-args"],
    ["z.enum(['a', 'b']).catch('a')", "unvalidated-args"],
    ["z.string().regex(/^\\w+$/).transform((text) => text.trim())", "unvalidated-args"],
    ["z.string().url()", "shell-injection"],
    ["z.string().regex(/^\\w+/)", "shell-injection"],
    ["z.union([z.number(), z.string()])", "shell-injection"],
  ])("%s before a shell is %s", (schema, verdict) => {
    expect(verdictOf(onVersion1(schema, ECHO))).toBe(verdict)
  })

  it.each([
    ["z.string().default('a')", "args.value.trim()", "(args.value ?? 'a').trim()"],
    ["z.string().default('a')", "((text) => text.trim())(args.value)", "((text = 'a') => text.trim())(args.value)"],
    ["z.boolean().default(true)", "(args.value ? 'a' : 'b')", "(args.value !== false ? 'a' : 'b')"],
    [
      "z.number().default(5)",
      "process.argv.slice(0, args.value).join()",
      "process.argv.slice(0, args.value || 5).join()",
    ],
  ])("the default of %s is a note in %s", (schema, counting, withFallback) => {
    expect(flowFindings(onVersion1(schema, counting))).toMatchObject([{ rule: "unvalidated-args", severity: "note" }])
    expect(verdictOf(onVersion1(schema, withFallback))).toBe("clean")
  })
})

describe("the level", () => {
  const ENUM = "z.enum(['a', 'b'])"
  const READ = "String(require('fs').readFileSync(`/data/${args.value}`))"

  it.each([
    [ECHO, "error"],
    ["String(eval(args.value))", "error"],
    [READ, "warning"],
    ["await Bun.$`echo ${args.value}`.text()", "warning"],
  ])("of %s is %s", (result, severity) => {
    expect(flowFindings(onVersion1(ENUM, result))).toMatchObject([{ rule: "unvalidated-args", severity }])
  })

  it("follows the worst call, and a comment on the first call still accepts the finding", () => {
    const both = (comment: string) => flowFindings(onVersion1(ENUM, `[${comment}\n${READ},\n${ECHO}].join()`))
    expect(both("")).toMatchObject([{ severity: "error", sink: "shell", line: 6 }])
    expect(both("// opencode-lint-disable-next-line unvalidated-args -- reviewed")).toEqual([])
  })
})

describe("on OpenCode 2.x", () => {
  it.each([
    ["z.object({ value: z.string().refine((text) => /^\\w+$/.test(text)) })", "clean"],
    ["Schema.Struct({ value: Schema.Literals(['a', 'b']) })", "clean"],
    ["Schema.Struct({ value: Schema.String })", "shell-injection"],
    ["Schema.Struct({ ...Schema.Struct({ value: Schema.Int }).fields, other: Schema.String })", "clean"],
    ["Schema.Struct({ value: Schema.Struct({ id: Schema.Int }).annotate({ title: 'Job' }).fields.id })", "clean"],
    ["Schema.Struct({ value: Schema.Int, ...Schema.Struct({ value: Schema.String }).fields })", "shell-injection"],
    ["Schema.Struct({ other: Schema.String })", "clean"],
    ["z.object({ other: z.string() })", "clean"],
    ["z.looseObject({ other: z.string() })", "shell-injection"],
    ["{ type: 'object', properties: { value: { type: 'string', format: 'uuid' } } }", "shell-injection"],
    ["{ type: 'object', properties: { value: { type: 'string', pattern: '^a+$' } } }", "unvalidated-args"],
    ["{ value: z.enum(['a']) }", "unvalidated-args"],
  ])("%s before a shell is %s", (input, verdict) => {
    expect(verdictOf(onVersion2(input, ECHO))).toBe(verdict)
  })

  it.each(["args.jobs.map((job) => job.kind)", "args.jobs[0].kind", "args.jobs.slice(0, 5).map((job) => job.kind)"])(
    "the schema of a list's objects limits %s",
    (value) => {
      const verdictWith = (kind: string) =>
        verdictOf(
          onVersion2(`z.object({ jobs: z.array(z.object({ kind: ${kind} })) })`, ECHO.replace("args.value", value)),
        )
      expect(verdictWith("z.enum(['a', 'b'])")).toBe("clean")
      expect(verdictWith("z.string()")).toBe("shell-injection")
    },
  )

  it("reports Bun's $ only where the schema admits an object", () => {
    const shell = "await Bun.$`echo ${args.value}`.text()"
    expect(verdictOf(onVersion2("z.object({ value: z.any() })", shell))).toBe("unvalidated-args")
    expect(verdictOf(onVersion2("z.object({ value: z.string() })", shell))).toBe("clean")
  })
})
