import type { Finding } from "../engine/result.js"
import type { JsonObject } from "../facts/tool.js"
import { toJson } from "./escape.js"

/** The arguments as one line of JSON that is safe to print. Only its layout has raw line breaks. */
export const exampleText = (example: JsonObject): string => toJson(example).replace(/,\n */g, ", ").replace(/\n */g, "")

/** For a format that has only a message. */
export const exampleSuffix = ({ example }: Pick<Finding, "example">): string =>
  example ? ` Example: ${exampleText(example)}` : ""
