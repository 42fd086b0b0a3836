import { isDeepStrictEqual } from "node:util"
import { describe, expect, it } from "vitest"
import { z } from "zod"
import { findingsOf } from "../support/index.js"
import { TOOL } from "./support.js"

const toolWith = (field: string, body = "") => `import { z } from "zod"
import { execSync } from "node:child_process"
export default {
  description: "Runs make",
  args: { target: z.enum(["build", "test"]), extra: ${field} },
  async execute(args) {
    ${body}
    return execSync(\`make \${args.target}\`).toString()
  },
}
`

const fixFor = (field: string, body?: string) =>
  findingsOf("unvalidated-args", { [TOOL]: toolWith(field, body) })[0]?.fix

/** Asks zod itself, so that the tables below cannot be wrong about it. */
function changes(field: string, valid: unknown) {
  const schema = new Function("z", `return ${field}`)(z) as z.ZodType
  const parsed = schema.parse(structuredClone(valid))
  return !isDeepStrictEqual(parsed, valid) || (typeof parsed === "object" && Object.isFrozen(parsed))
}

describe("the schema fix", () => {
  it.each<[string, unknown]>([
    ["z.stringbool()", "true"],
    ["z.stringbool().optional()", "no"],
    ["z.coerce.number()", "5"],
    ["z.coerce.boolean()", "false"],
    ["z.coerce.string()", 5],
    ["z.string().trim()", " a "],
    ["z.string().toLowerCase()", "A"],
    ["z.string().toUpperCase().min(1)", "a"],
    ['z.string().normalize("NFD")', "é"],
    ["z.string().slugify()", "a b"],
    ["z.string().check(z.trim())", " a"],
    ["z.string().check(z.minLength(1), z.toLowerCase())", "A"],
    ['z.string().check((context) => { context.value = "b" })', "a"],
    ["z.url({ normalize: true })", "HTTP://example.com"],
    ["z.string().url({ normalize: true })", "HTTP://example.com"],
    ["z.codec(z.string(), z.number(), { decode: Number, encode: String })", "5"],
    ["z.pipe(z.string(), z.transform(Number))", "5"],
    ["z.preprocess(String, z.string())", 5],
    ["z.lazy(() => z.string().trim())", " a"],
    ["z.optional(z.string().trim())", " a"],
    ["z.array(z.string().trim())", [" a"]],
    ["z.string().trim().array()", [" a"]],
    ["z.array(z.string()).readonly()", ["b", "a"]],
    ["z.tuple([z.string()], z.coerce.number())", ["a", "5"]],
    ["z.tuple([z.string()]).rest(z.coerce.number())", ["a", "5"]],
    ["z.record(z.string().toLowerCase(), z.number())", { A: 1 }],
    ["z.object({ a: z.string() }).catchall(z.coerce.number())", { a: "a", b: "5" }],
    ["z.object({ a: z.string() }).extend({ b: z.stringbool() })", { a: "a", b: "on" }],
    ["z.number().or(z.string().trim())", " a"],
    ["z.intersection(z.string().trim(), z.string().trim())", " a"],
    ["process.env.NO_SUCH_VARIABLE ? z.string() : z.string().trim()", " a"],
  ])("is unsafe where %s changes a valid value", (field, valid) => {
    expect(changes(field, valid)).toBe(true)
    expect(fixFor(field)).toMatchObject({ safe: false })
  })

  it.each<[string, unknown]>([
    ["z.boolean()", true],
    ["z.boolean().default(false)", true],
    ["z.number().int().positive().max(9).optional()", 5],
    ["z.string().min(1).lowercase().regex(/a/)", " a "],
    ["z.string().check(z.minLength(1))", " a"],
    ['z.string().refine((text) => text !== "x")', "a"],
    ["z.string().readonly()", "a"],
    ["z.url()", "HTTP://example.com"],
    ["z.iso.datetime()", "2020-01-01T00:00:00Z"],
    ["z.array(z.string()).nonempty()", [" a"]],
    ["z.object({ a: z.string() }).catchall(z.number())", { a: "a", b: 5 }],
    ["z.number().or(z.string())", " a"],
  ])("is safe with %s", (field, valid) => {
    expect(changes(field, valid)).toBe(false)
    expect(fixFor(field)).toMatchObject({ safe: true })
  })
})
