import type { z as Zod, ZodType } from "zod"
import { rules } from "../../rules/index.js"
import type { Rule, RuleOption } from "../../rules/rule.js"
import { policySchema } from "../policy/team/schema.js"
import { RULE_LEVELS } from "./choices.js"

type Z = typeof Zod
export type ConfigData = Zod.infer<ReturnType<typeof configSchema>>

/** Loading zod takes as long as linting a small project, so it waits until there is a config to check. */
export const loadZod = (): Z => (require("zod") as typeof import("zod")).z

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- ConfigData is inferred from it
export function configSchema(z: Z) {
  const text = z.string().min(1)
  const ruleSettings = z.strictObject(
    Object.fromEntries(rules.map((rule) => [rule.id, ruleSchema(z, rule).optional()])),
  )
  const exported = {
    module: text.describe("A package name, or the path of a project file that starts with ./ or ../"),
    export: text.describe("The name that the function is exported under, or default"),
  }
  const sanitizer = z.strictObject({
    ...exported,
    sinks: z
      .array(z.enum(["shell", "option", "sql", "path", "url", "code"]))
      .min(1)
      .describe("The sinks that its result is safe in"),
  })
  const sink = z.strictObject({
    ...exported,
    sink: z.enum(["shell", "sql", "path", "url", "code"]).describe("What it does with its argument"),
    argument: z.int().min(0).default(0).describe("The position of that argument, from 0"),
  })
  const override = z.strictObject({
    files: z.array(text).min(1).describe("Globs, relative to this file"),
    rules: ruleSettings,
  })
  return z
    .strictObject({
      $schema: z.string(),
      extends: text.describe("A JSON or YAML config to start from, relative to this file"),
      rules: ruleSettings.describe("A level, or a level and options, for each rule that differs from its default"),
      ignore: z.array(text).describe("Globs of files and folders to leave out, relative to this file"),
      overrides: z.array(override).describe("Rule settings for some files. The last match wins"),
      opencode: z.literal([1, 2, "1", "2", "both", "auto"]).describe("The major version of OpenCode to assume"),
      sanitizers: z.array(sanitizer).describe("Functions whose result is safe to use"),
      sinks: z.array(sink).describe("Functions that must not be given the model's text"),
      externalTools: z.array(text).describe("Ids or wildcards of global and packaged tools"),
      policy: policySchema(z),
      baseline: text.describe("The file of accepted findings, relative to this file"),
    })
    .partial()
}

/** What editors check a config file against. */
export function configJsonSchema(): object {
  const z = loadZod()
  const schema = z.toJSONSchema(configSchema(z), { io: "input", target: "draft-7" })
  return { title: "opencode-lint configuration", ...schema }
}

type WrittenSetting = (typeof RULE_LEVELS)[number] | [(typeof RULE_LEVELS)[number], Record<string, unknown>?]

function ruleSchema(z: Z, rule: Rule): ZodType<WrittenSetting> {
  const level = z.enum(RULE_LEVELS)
  if (!rule.options) return level.describe(rule.summary)
  const options = Object.entries<RuleOption>(rule.options).map(([name, option]) => [name, optionSchema(z, option)])
  const withOptions = z.tuple([
    level,
    z.strictObject(Object.fromEntries(options) as Record<string, ZodType>).optional(),
  ])
  return z.union([level, withOptions]).describe(rule.summary)
}

function optionSchema(z: Z, option: RuleOption): ZodType {
  const kind = typeof option.default
  const type = kind === "boolean" ? z.boolean() : kind === "number" ? z.number() : z.array(z.string())
  return type.describe(option.description).optional()
}
