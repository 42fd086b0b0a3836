import type { core, ZodType } from "zod"
import { loadZod } from "./schema.js"
import { suggest } from "./suggest.js"

type Path = readonly PropertyKey[]

interface JsonSchema {
  readonly properties?: Readonly<Record<string, JsonSchema>>
  readonly additionalProperties?: JsonSchema | boolean
  readonly items?: JsonSchema | readonly JsonSchema[]
  readonly anyOf?: readonly JsonSchema[]
}

/** One line for each mistake: the key, what is wrong, and what is allowed there. */
export function describeMistakes(issues: readonly core.$ZodIssue[], schema: ZodType): string[] {
  const root = loadZod().toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" }) as JsonSchema

  function describe(issue: core.$ZodIssue, parent: Path): string[] {
    const path = [...parent, ...issue.path]
    if (issue.code === "unrecognized_keys") {
      const allowed = keysAt(root, path)
      return issue.keys.map((key) => `${keyName([...path, key])}: unknown key. ${suggest(key, allowed)}`)
    }
    if (issue.code === "invalid_union") {
      // The form that got furthest is the one that was meant.
      const meant = issue.errors.find((errors) => errors.every((e) => e.path.length || e.code === "unrecognized_keys"))
      const errors = meant ?? issue.errors[0]
      if (errors) return errors.flatMap((inner) => describe(inner, path))
    }
    return [`${keyName(path)}: ${whatIsAllowed(issue)}.`]
  }
  return issues.flatMap((issue) => describe(issue, []))
}

function whatIsAllowed(issue: core.$ZodIssue): string {
  if (issue.code === "invalid_value") {
    return `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}`
  }
  if (issue.code === "invalid_type") {
    const expected = { array: "a list", object: "an object", record: "an object", int: "a whole number" }
    return `must be ${expected[issue.expected as keyof typeof expected] ?? `a ${issue.expected}`}`
  }
  return issue.code === "too_small" && issue.minimum === 1 ? "must not be empty" : issue.message.replace(/\.$/, "")
}

function keysAt(schema: JsonSchema | boolean | undefined, path: Path): string[] {
  if (typeof schema !== "object") return []
  if (schema.anyOf) return [...new Set(schema.anyOf.flatMap((member) => keysAt(member, path)))]
  const [step, ...rest] = path
  if (step === undefined) return Object.keys(schema.properties ?? {})
  if (typeof step === "string") return keysAt(schema.properties?.[step] ?? schema.additionalProperties, rest)
  const items = [schema.items].flat()
  return keysAt(items[step as number] ?? items[0], rest)
}

const keyName = (path: Path): string => loadZod().core.toDotPath(path) || "the whole config"
