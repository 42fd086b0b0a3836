import { ALL_CHARS, charsOf } from "../../evaluate/charset.js"
import type { Site } from "../../evaluate/domain/code.js"
import { textOf } from "../../evaluate/domain/concat.js"
import { admitsAny, type Constraints, isFinite } from "../../evaluate/domain/constraints.js"
import { flatItems, itemAt, itemsFrom, repeated } from "../../evaluate/domain/items.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { textShapes } from "../../evaluate/domain/shapes.js"
import { anotherLike } from "../../evaluate/domain/taint.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { anyOf, mapOptions } from "../../evaluate/domain/union.js"
import {
  type Item,
  literal,
  SOME_BOOLEAN,
  SOME_STRING,
  stringOf,
  type Taint,
  type TextPart,
  TRUE,
  type Value,
} from "../../evaluate/domain/values.js"
import { trimmed } from "../../evaluate/library/text/changes.js"
import { deriveText, mapParts, structureLimits } from "../../evaluate/library/text/parts.js"
import { joinText } from "../../evaluate/runtime/to-text.js"
import { type CommandLine, readCommandLine } from "../options.js"
import { assignNamed } from "./assignments.js"
import type { Shell } from "./shell.js"
import { fieldsOf, separatorsOf, split } from "./splitting.js"
import { asText, withoutFinalNewlines } from "./texts.js"

// `read` and `mapfile`. How far the input has been read is not kept, so each read may give any of its lines.

/** One line of the model's text. A test of it says nothing of the others. */
function oneLine(taint: Taint, delimiter: string): Taint {
  const down = (known: Constraints): Constraints => ({
    alphabet: (known.alphabet ?? ALL_CHARS) & ~charsOf(delimiter),
    safeFor: known.safeFor,
    shellWord: known.shellWord,
  })
  return anotherLike(deriveText(taint, { key: `line ${delimiter}`, down }))
}

function anyLineOf(text: Value, delimiter: string): Value {
  return mapOptions(withoutFinalNewlines(text), (option) => {
    if (!hasTaint(option))
      return option.kind === "literal" && !String(option.value).includes(delimiter) ? option : SOME_STRING
    const lines: Value[] = []
    for (const shape of textShapes(option)) {
      let line: TextPart[] = []
      for (const part of shape) {
        const hasLines =
          typeof part !== "string" &&
          part.kind === "taint" &&
          !isFinite(part.known) &&
          admitsAny(part.known.alphabet, delimiter)
        const [first = "", ...later] =
          typeof part === "string" ? part.split(delimiter) : [hasLines ? oneLine(part, delimiter) : part]
        if (hasLines && shape.length > 1) lines.push(first as Taint)
        line.push(first)
        for (const piece of later) {
          lines.push(textOf(line))
          line = [piece]
        }
      }
      lines.push(textOf(line))
    }
    return anyOf(lines)
  })
}

function lineFor(shell: Shell, { options }: CommandLine): Value {
  const valueOf = (name: string): Value | undefined => options.findLast((option) => option.name === name)?.value
  const descriptor = valueOf("-u")
  const opened = descriptor && shell.fileNamed(`/dev/fd/${stringOf(descriptor) ?? "?"}`).value
  const text = asText(refresh(opened && hasTaint(opened) ? opened : shell.context.input.value))
  const delimiter = valueOf("-d") ? stringOf(valueOf("-d"))?.charAt(0) : "\n"
  // Text that went through a variable or an argument has no NUL, so `-d ''` reads all of it.
  return delimiter
    ? anyLineOf(text, delimiter)
    : anyOf([withoutFinalNewlines(text), ...(text.kind === "text" ? [anyLineOf(text, "\n")] : [])])
}

/** Without `-r`, backslashes are dropped, so `.\.` becomes `..`. */
function withoutBackslashes(taint: Taint): Taint {
  if (taint.origin.derivation?.encoding || !admitsAny(taint.known.alphabet, "\\")) return taint
  const down = (known: Constraints): Constraints => ({ alphabet: known.alphabet, safeFor: known.safeFor })
  return deriveText(taint, { key: "read", down })
}

const list = (items: readonly Item[]): { item: Item }[] => items.map((item) => ({ item }))

export function read(shell: Shell, words: readonly Item[], site: Site): Value {
  const line = readCommandLine(flatItems(words), {
    takesValue: (name) => /^-[adinNptu]$/.test(name),
    optionsFirst: true,
  })
  const isRaw = line.options.some(({ name }) => name === "-r")
  const raw = lineFor(shell, line)
  const text = isRaw ? raw : mapParts(raw, (constant) => constant.replace(/\\(.)/gs, "$1"), withoutBackslashes)
  const separators = separatorsOf(shell)
  const fields = (): Item[] => (text.kind === "unknown" ? [repeated(text)] : fieldsOf(split(shell, text, separators)))
  const array = line.options.find(({ name }) => name === "-a")?.value
  const [only, second] = line.operands
  if (array) assignNamed(shell, array, list(fields()), site)
  else if (!second)
    assignNamed(shell, only ?? literal("REPLY"), only && /\s/.test(separators) ? trimmed(text, "trim") : text, site)
  else {
    const items = fields()
    // The last name takes the rest of the line, with its separators.
    const rest = (index: number): Value =>
      joinText(shell.machine, itemsFrom(items, index), literal(separators.charAt(0)))
    line.operands.forEach((name, index) =>
      assignNamed(shell, name, index < line.operands.length - 1 ? asText(itemAt(items, index)) : rest(index), site),
    )
  }
  return SOME_BOOLEAN
}

export function mapfile(shell: Shell, words: readonly Item[], site: Site): Value {
  const line = readCommandLine(flatItems(words), {
    takesValue: (name) => /^-[dnOsuCc]$/.test(name),
    optionsFirst: true,
  })
  const any = lineFor(shell, line)
  const each = any.kind === "taint" && any.origin.derivation?.key.startsWith("line") ? manyLines(any) : any
  assignNamed(shell, line.operands[0] ?? literal("MAPFILE"), list([repeated(each)]), site)
  return TRUE
}

/** Stands for all the lines at once, so that a test of `${lines[0]}` does not clear the rest. */
const manyLines = (line: Taint): Taint => deriveText(line, { key: "lines", many: true, down: structureLimits })
