import { parse } from "jsonc-parser"
import type { Files } from "./files.js"
import { withoutTooDeep } from "./nesting.js"

/** An object from a file such as `package.json`, of which nothing is certain. */
export type Data = Readonly<Record<string, unknown>>

export const asData = (value: unknown): Data | undefined =>
  typeof value === "object" && value !== null ? (value as Data) : undefined

/** What can be read of the object in a JSON file, which may have comments and mistakes. */
export function readData(files: Files, path: string): Data | undefined {
  const content = files.read(path)
  return "text" in content ? asData(parse(withoutTooDeep(content.text))) : undefined
}
