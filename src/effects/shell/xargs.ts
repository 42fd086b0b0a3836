import type { Part, Text } from "../../evaluate/text.js"
import { append, constantOf, isModel, literal } from "../parts.js"
import type { Argument } from "./arguments.js"
import { isDownload } from "./downloads.js"

/** The commands that `xargs` starts: its input takes the place of the placeholder, or else follows as more words. */
export function commandsForInput(
  { word, tail }: Argument,
  found: readonly Argument[],
  input: readonly Text[],
): Text[][] {
  const command = [word, ...tail]
  const lines = input.filter((text) => text.some(isModel) || isDownload(text))
  if (lines.length === 0) return [command]
  const placeholder = constantOf(found.find(({ role }) => role === "placeholder")?.word ?? [])
  return lines.map((line) =>
    placeholder ? command.map((each) => replaced(each, placeholder, line)) : [...command, line, line],
  )
}

function replaced(word: Text, placeholder: string, line: Text): Text {
  const result: Part[] = []
  for (const part of word) {
    if (part.kind !== "literal") append(result, part)
    for (const [index, text] of (part.kind === "literal" ? part.text.split(placeholder) : []).entries()) {
      if (index > 0) for (const inner of line) append(result, inner)
      if (text) append(result, literal(text))
    }
  }
  return result
}
