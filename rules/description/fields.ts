import type { Schema } from "../../src/facts/schema.js"

/** A tool's arguments by name, and with `nested` the fields inside them too: `config.memory`, `files[].path`. */
export function* fieldsOf(schema: Schema | undefined, nested: boolean, path = ""): Iterable<[string, Schema]> {
  for (const [name, field] of schema?.fields ?? []) {
    const fieldPath = path ? `${path}.${name}` : name
    yield [fieldPath, field]
    if (nested) yield* fieldsOf(field, nested, fieldPath)
  }
  for (const member of schema?.members ?? [])
    yield* fieldsOf(member, nested, schema?.type === "array" ? `${path}[]` : path)
}
