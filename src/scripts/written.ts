import { refresh } from "../evaluate/domain/refresh.js"
import { textShapes } from "../evaluate/domain/shapes.js"
import { anyOf } from "../evaluate/domain/union.js"
import type { Value } from "../evaluate/domain/values.js"
import type { ScriptProcess } from "./front-end.js"

/** The names under which a file's content is kept. A path with no word of its own in it could be any file. */
export const fileNamesOf = (path: Value): string[] =>
  textShapes(path)
    .map((shape) =>
      shape.map((part) => (typeof part === "string" ? part : part.kind === "taint" ? "*" : (part.api ?? "?"))),
    )
    .map((parts) => parts.join(""))
    .filter((sketch) => /\w/.test(sketch))

/** The model text that the caller of a script has written to this file, if any. */
export function writtenByCaller({ written }: ScriptProcess, path: Value): Value | undefined {
  const contents = written.size ? fileNamesOf(path).flatMap((name) => written.get(name) ?? []) : []
  return contents.length ? refresh(anyOf(contents)) : undefined
}
