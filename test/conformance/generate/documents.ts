import type { Random } from "./random.js"

/** Keys in the order of writing. Unlike an object, it can repeat a key and put a number last. */
export class Pairs {
  constructor(readonly pairs: readonly (readonly [string, Value])[]) {}
}

export type Value = string | boolean | number | Pairs | Value[]

export const pairsOf = (fields: Record<string, Value>) => new Pairs(Object.entries(fields))

/** JSON as people save it, with comments and trailing commas here and there. */
export function toJsonc(value: Value, random: Random): string {
  if (Array.isArray(value)) return `[${value.map((item) => toJsonc(item, random)).join(", ")}]`
  if (!(value instanceof Pairs)) return JSON.stringify(value)
  const entries = value.pairs.map(([key, inner]) => `${JSON.stringify(key)}: ${toJsonc(inner, random)}`)
  const comment = random.chance(0.1) ? '// "*": "deny",\n' : ""
  return `{\n${comment}${entries.join(",\n")}${entries.length > 0 && random.chance(0.2) ? "," : ""}\n}`
}

/** Block YAML. It refuses repeated keys, so only the last of them is written. */
export function toYaml({ pairs }: Pairs, indent = ""): string {
  const lines = [...new Map(pairs)].map(([key, value]) => {
    const name = /^[a-z_]+$/.test(key) ? key : JSON.stringify(key)
    const nested = value instanceof Pairs && value.pairs.length > 0
    return `${indent}${name}:${nested ? `\n${toYaml(value, `${indent}  `)}` : ` ${inline(value)}`}`
  })
  return lines.join("\n")
}

function inline(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`
  if (value instanceof Pairs) return `{${value.pairs.map(([key, inner]) => `${key}: ${inline(inner)}`).join(", ")}}`
  return typeof value === "string" && /^[a-z]+$/.test(value) ? value : JSON.stringify(value)
}
