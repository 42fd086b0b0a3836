import type { Schema } from "../../src/facts/schema.js"
import type { Report, Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"
import { oncePerPlace } from "../tool-reports.js"
import { fieldsOf } from "./fields.js"

const HOW_TO_DESCRIBE: Partial<Record<Schema["library"], string>> = {
  "json-schema": "Give it a `description`.",
  effect: 'Add `.annotate({ description: "…" })`.',
}

export const missingDescribe: Rule<{ nested: boolean }> = {
  id: "missing-describe",
  family: "description",
  level: "warning",
  summary: "An argument's description does not reach the model.",
  help: {
    why: [
      "With no description, the model guesses an argument's meaning and format from its name.",
      "The zod behind `tool.schema` also forgets a `.describe()` when a check such as `.min()`, `.int()` or `.refine()` follows it. `.optional()` and `.default()` may follow.",
    ].join("\n\n"),
    fix: 'End each argument\'s chain with `.describe("…")`, or give its JSON Schema a `description`. `--fix` moves a lost `.describe()`.',
  },
  examples: {
    bad: wordCount({ args: 'args: { text: tool.schema.string().describe("Text to count").min(1) }' }),
    good: wordCount({ args: 'args: { text: tool.schema.string().min(1).describe("Text to count") }' }),
  },
  cwe: 1059,
  precision: "very-high",
  options: { nested: { default: false, description: "Also require descriptions on the fields inside an argument." } },
  check: ({ toolset }, { options }) =>
    oncePerPlace(
      toolset.tools
        .filter(({ schemaDefect }) => !schemaDefect)
        .flatMap(({ id, schema }) =>
          [...fieldsOf(schema, options.nested)]
            .filter(([, field]) => !isDescribed(field))
            .map(([name, field]) => ({ ...reportField(name, field), identity: [name], tools: [id] })),
        ),
    ),
}

const isLost = ({ description, library }: Schema): boolean => library === "tool.schema" && !!description?.followedBy

/** The description of an array's element, or of a union's member, reaches the model too. */
function isDescribed(schema: Schema): boolean {
  const { description, partial, fields, members = [] } = schema
  if (description) return description.text?.trim() !== "" && !isLost(schema)
  return (partial === true && !fields) || members.some(isDescribed)
}

function reportField(name: string, field: Schema): Pick<Report, "span" | "message" | "advice" | "fix"> {
  const { description } = field
  if (description?.followedBy && isLost(field))
    return {
      span: description.span,
      message: `The description of the argument \`${name}\` never reaches the model: the \`.${description.followedBy.name}()\` after it makes zod forget it.`,
      advice: "Move `.describe()` to the end of the chain.",
      fix: { kind: "move-describe", describe: description.span },
    }
  return {
    span: field.span,
    message: `The argument \`${name}\` has no description, so the model has to guess what to put in it.`,
    advice: HOW_TO_DESCRIBE[field.library] ?? 'Add `.describe("…")` at the end of its chain.',
  }
}
