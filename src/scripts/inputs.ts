import type { Site } from "../evaluate/domain/code.js"
import { textOf } from "../evaluate/domain/concat.js"
import type { Constraints } from "../evaluate/domain/constraints.js"
import { taintThrough } from "../evaluate/domain/heap.js"
import { limitsKey } from "../evaluate/domain/keys.js"
import { storedAround } from "../evaluate/domain/stored.js"
import { anotherLike, standsForMany } from "../evaluate/domain/taint.js"
import { anyOf } from "../evaluate/domain/union.js"
import { SOME_STRING, type Taint, type TextPart, type Unknown, type Value } from "../evaluate/domain/values.js"
import { decodedTaint } from "../evaluate/library/text/codecs.js"
import { deriveText } from "../evaluate/library/text/parts.js"
import type { Machine } from "../evaluate/machine.js"
import { traced } from "../evaluate/runtime/traces.js"
import { TaintView } from "../evaluate/text-views.js"
import type { ModelPart, Part, Text } from "../evaluate/text.js"
import { amended } from "../util/quick.js"
import { withData } from "./json-input.js"

// The tables of programs read a command line as text with holes. These turn that text back into the values behind it.

const taintOf = (part: ModelPart): Taint => part.value as Taint

const unquoted = (known: Constraints): Constraints =>
  amended(known, { shellWord: undefined, singleQuotesEscaped: undefined, backslashed: undefined })

function received(part: ModelPart): Taint {
  const taint = taintOf(part)
  // A shell on the way has used up the quoting, and marks that by switching `shellWord` off.
  const wasParsed = part.limits.shellWord === false && limitsKey(unquoted(taint.known)) !== limitsKey(taint.known)
  const { encoding } = taint.origin.derivation ?? {}
  const plain = wasParsed ? deriveText(taint, { key: "?unquoted", down: unquoted, encoding }) : taint
  // Each item of a list is now a word of its own, and a test of one says nothing of the next.
  return standsForMany(taint) && !encoding ? anotherLike(plain) : plain
}

/** Model text after a program such as `base64 -d` has decoded it. */
export const decodedPart = (machine: Machine, part: ModelPart, encoding: string): ModelPart =>
  new TaintView(machine.task, decodedTaint(taintOf(part), encoding))

function partOf(part: Part): TextPart {
  if (part.kind === "literal") return part.text
  if (part.kind === "model") return received(part)
  return (part.value as Unknown | undefined) ?? { ...SOME_STRING, api: part.api }
}

/** The value of a text as a script gets it. `step` is added to the trace of the model text in it. */
export function inputOf(machine: Machine, text: Text, site: Site, step: string): Value {
  const trace = (value: Value): Value => traced(value, site, () => step)
  return trace(textOf(withData(machine, text.map(partOf), site, trace)))
}

/** The variables that the tool has set in its own environment, which every script inherits. */
export function assignedVariables({ globals }: Machine): [string, Value][] {
  return storedAround({ name: "process.env", stored: globals }).flatMap(({ value, path: [, , name], isHeld }) => {
    const taint = name && !isHeld ? taintThrough([value], "environment") : undefined
    return name && taint
      ? [[name, anyOf([value.kind === "text" || value.kind === "taint" ? value : taint, SOME_STRING])]]
      : []
  })
}

/** A list of the model's is tried with each length up to this one. */
const LONGEST_LIST = 5

const listIn = (word: Text = []): unknown =>
  word
    .filter((part) => part.kind === "model")
    .map(taintOf)
    .find(standsForMany)?.origin

/** The command lines that some words stand for. A list of unknown length shows in them as the same word twice. */
export function commandLines(words: readonly Text[]): (readonly Text[])[] {
  const startsList = (index: number): boolean =>
    listIn(words[index]) !== undefined && listIn(words[index]) === listIn(words[index + 1])
  if (!words.some((_, index) => startsList(index))) return [words]
  return Array.from({ length: LONGEST_LIST + 1 }, (_, length) =>
    words.flatMap((word, index) =>
      startsList(index - 1) ? [] : startsList(index) ? Array<Text>(length).fill(word) : [word],
    ),
  )
}

/** Equal for texts that a script cannot tell apart. */
export function keyOfText(text: Text): string {
  const keyOf = (part: Part): string => {
    if (part.kind === "model") return `\0${part.argument} ${part.piece} ${limitsKey(part.limits)}\0`
    return part.kind === "literal" ? part.text : `\0${part.api}\0`
  }
  return text.map(keyOf).join("")
}
