import type { Text } from "../../evaluate/text.js"
import { machineOf } from "../../scripts/follow.js"
import { decodedPart } from "../../scripts/inputs.js"
import { flatMap } from "../../util/quick.js"
import { constantOf, isModel, joinWords, outline, sketch } from "../parts.js"
import { programName, programNamed } from "../programs/index.js"
import type { Scan } from "../scan.js"
import { readArguments } from "./arguments.js"
import { printedDownload } from "./downloads.js"
import type { Command } from "./lex.js"

// What the commands of a line read and print. A program's output is not the model's text, except for the programs
// here, which print what they are given.

const FILTERS = /^(?:tee|head|tail|sort|uniq|tac|rev|cut|fold|iconv|tr|[ef]?grep|g?sed|[gm]?awk|jq|g(?:un)?zip|zcat)$/

/** For each program that can decode, the encoding that its arguments ask it to undo. */
const DECODERS: Readonly<Record<string, readonly [encoding: string, asksFor: RegExp]>> = {
  base64: ["base64", /(?:^| )(?:-i?[dD]i?|--decode)(?: |$)/],
  openssl: ["base64", /^(?=.*(?:base64| -a\b)).* -d\b/],
  xxd: ["hex", /(?:^| )-r/],
}

/** `tr -cd a-z` and `sed 's/[^a-z]//g'` leave only the characters that they list, unless that is all that can be printed. */
const keepsOnlyListed = (name: string, line: string): boolean =>
  !/\[:(?:print|graph|punct):\]/.test(line) &&
  (name === "tr" ? /^-[ds]*c/.test(line) : name.endsWith("sed") && /\bs(.)\[\^.+\]\+?\1[\w-]?\1g/.test(line))

const hasModelText = (text: Text): boolean => text.some(isModel)

/** The texts that a command may read from its standard input. `piped` is what the pipe or the caller gives it. */
export const inputOf = (scan: Scan, { input, redirects }: Command, piped: readonly Text[]): Text[] => [
  ...piped,
  ...input,
  ...flatMap(redirects, ({ writes, target }) => (writes ? [] : scan.writtenTo(target))),
]

/** What a filter reads: the files among its operands, or else its standard input. */
function readBy(scan: Scan, name: string, words: readonly Text[], input: readonly Text[]): readonly Text[] {
  const program = programNamed(name)
  const files = (program ? readArguments(name, program, words) : []).filter(({ role }) => role === "read")
  const readsInput = files.length === 0 || words.some((word) => constantOf(word) === "-")
  const read = [...(readsInput ? input : []), ...flatMap(name === "tee" ? [] : words, (word) => scan.writtenTo(word))]
  // Each `cat f f > f` would otherwise double the texts.
  scan.budget -= read.length
  return scan.budget > 0 ? [...new Set(read)] : read.slice(0, 1)
}

/** The model text and the downloads that a command may print, given its standard input. */
export function outputOf(scan: Scan, command: Command, input: readonly Text[]): readonly Text[] {
  const download = printedDownload(command)
  if (download) return [[download]]
  const [program = [], ...words] = command.words
  const name = programName(program) ?? ""
  if (name === "echo" || name === "printf")
    return [joinWords(words.filter((word) => !/^(?:-[neE]+|%s(?:\\n|\n)?)$/.test(constantOf(word) ?? "")))]
  if (name === "cat") return readBy(scan, name, words, input)
  const [encoding, asksFor] = (Object.hasOwn(DECODERS, name) && DECODERS[name]) || []
  if (!encoding && !FILTERS.test(name)) return []
  const line = outline(joinWords(words))
  const read = readBy(scan, name, words, input).filter(hasModelText)
  if (!encoding) return keepsOnlyListed(name, line) ? [] : read
  // An encoder prints no more than a word.
  return asksFor?.test(line)
    ? read.map((text) => text.filter(isModel).map((part) => decodedPart(machineOf(scan.call), part, encoding)))
    : []
}

/** The model text that a substitution gives, where `last` ends its pipeline. */
export function substitutionOf(scan: Scan, last: Command, outerInput: readonly Text[]): Text {
  const stages: Command[] = []
  for (let stage: Command | undefined = last; stage; stage = stage.pipedFrom) stages.push(stage)
  const output = stages.reduceRight((piped, stage) => outputOf(scan, stage, inputOf(scan, stage, piped)), outerInput)
  return joinWords(output.filter(hasModelText))
}

/** Remembers the model text that a command saves in a file, which a later command may run. */
export function noteSavedText({ memory }: Scan, { words, redirects }: Command, output: readonly Text[]): void {
  const content = output.filter(hasModelText)
  if (content.length === 0) return
  const copies = programName(words[0] ?? []) === "tee" ? words.slice(1) : []
  for (const file of [...copies, ...redirects.filter(({ writes }) => writes).map(({ target }) => target)].map(sketch))
    if (/\w/.test(file) && !/^(?:-|\/dev\/)/.test(file)) memory.written.set(file, content)
}
