import type { BraceExpansionPart, ParsedScript, ProcessSubstitutionPart, Word, WordPart } from "unbash"
import { concat } from "../../evaluate/domain/concat.js"
import { repeated } from "../../evaluate/domain/items.js"
import { textShapes } from "../../evaluate/domain/shapes.js"
import { spend } from "../../evaluate/domain/steps.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import {
  EMPTY_STRING,
  FALSE,
  type Item,
  literal,
  SOME_STRING,
  stringOf,
  type Value,
} from "../../evaluate/domain/values.js"
import { joinText } from "../../evaluate/runtime/to-text.js"
import { Arithmetic } from "./arithmetic.js"
import { expandParameter, type Expansion, simpleParameter, type Words } from "./parameters.js"
import { HOLE, type Pattern } from "./patterns.js"
import type { Shell } from "./shell.js"
import { reportFile } from "./sinks.js"
import type { Extent } from "./source.js"
import { fieldsOf, type Piece, separated, separatorsOf, split } from "./splitting.js"
import { asText, escaped, mapItems, withoutFinalNewlines } from "./texts.js"

// Expands words: into one string, into the fields of a command line, or into a pattern.

const HOME: Value = { ...SOME_STRING, api: "process.env.HOME" }

function partsIn(word: Word): readonly WordPart[] {
  return word.parts ?? [{ ...word, type: "Literal", text: word.text, value: word.value }]
}

/** Runs the commands of a substitution in a subshell, and gives what they print. */
function substitute(shell: Shell, script: ParsedScript | undefined, extent: Extent): Value {
  if (!script) return SOME_STRING
  const site = shell.siteOf(extent)
  // Between backticks with escapes, the nodes count their offsets in a text of their own.
  const source = script.source === undefined ? shell.context.source : { ...shell.context.source, siteOf: () => site }
  const run = (): Value => {
    shell.state.write(shell.exitsOnError, FALSE)
    return shell.with({ source, isTested: false }, () => shell.run(script))
  }
  const { status, printed } = shell.capture(() => shell.subshell(run))
  shell.substituted = status
  return printed
}

/** `<(…)` is the name of a file that holds the output, and `>(…)` that of one whose content the commands read. */
function substituteProcess(shell: Shell, part: ProcessSubstitutionPart): Value {
  const path = `/dev/fd/${part.pos}`
  if (part.operator === ">") {
    const taints = shell.variables.taints()
    const input = shell.stream(concat(SOME_STRING, ...taints, shell.context.input.value))
    shell.print(shell.with({ input }, () => substitute(shell, part.script, part)))
  } else {
    const content = substitute(shell, part.script, part)
    shell.state.write(shell.fileNamed(path), content)
    reportFile(shell, literal(path), "write", shell.siteOf(part), content)
  }
  return literal(path)
}

function wordsOf(shell: Shell): Words {
  return {
    text: (word) => textOfWord(shell, word),
    pattern: (word) => patternOfWord(shell, word),
    expansion: (word) => ({
      kind: "list",
      items: fieldsOf(partsIn(word).flatMap((part) => piecesOf(shell, part, true))),
      joined: false,
    }),
  }
}

function expandPart(shell: Shell, part: WordPart): Expansion {
  spend(1)
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
    case "Glob":
      return part.type === "Glob" && part.parts ? concat("[", textOfParts(shell, part.parts), "]") : literal(part.value)
    case "DoubleQuoted":
    case "LocaleString":
      return textOfParts(shell, part.parts)
    case "SimpleExpansion":
      return simpleParameter(shell, part.text.slice(1))
    case "ParameterExpansion":
      return expandParameter(shell, part, wordsOf(shell))
    case "CommandExpansion":
      return withoutFinalNewlines(substitute(shell, part.script, part))
    case "ArithmeticExpansion":
      return new Arithmetic(shell, textOfParts, shell.siteOf(part)).evaluate(part.expression)
    case "ProcessSubstitution":
      return substituteProcess(shell, part)
    case "BraceExpansion":
      return part.parts ? concat("{", textOfParts(shell, part.parts), "}") : literal(part.text)
    case "ExtendedGlob":
      return part.parts ? concat(SOME_STRING, textOfParts(shell, part.parts), SOME_STRING) : literal(part.text)
  }
}

function joined(shell: Shell, expansion: Expansion): Value {
  if (expansion.kind !== "list") return asText(expansion)
  return joinText(shell.machine, expansion.items, literal(expansion.joined ? separatorsOf(shell).charAt(0) : " "))
}

export function textOfParts(shell: Shell, parts: readonly WordPart[]): Value {
  const texts = parts.map((part) => joined(shell, expandPart(shell, part)))
  return texts.length === 1 && texts[0] ? texts[0] : concat(...texts)
}

/** A word's parts after its leading `~/`, and the folder that stands for that. */
function afterTilde(word: Word): [readonly WordPart[], Value[]] {
  const [first, ...rest] = partsIn(word)
  if (first?.type !== "Literal" || !/^~(?:\/|$)/.test(first.text)) return [partsIn(word), []]
  return [[{ ...first, value: first.value.slice(1) }, ...rest], [HOME]]
}

/** A word where the shell does not split: in an assignment, after `case`, or inside `[[ … ]]`. */
export function textOfWord(shell: Shell, word: Word): Value {
  const [parts, home] = afterTilde(word)
  return home.length ? concat(...home, textOfParts(shell, parts)) : textOfParts(shell, parts)
}

/** `{a,b}` gives a field for each alternative. They are kept as one that may be any of them. */
function braces(shell: Shell, part: BraceExpansionPart): Piece[] {
  const inside = (part.parts ?? [])
    .filter(({ type }) => type !== "Literal")
    .flatMap((each) => fieldsOf(piecesOf(shell, each, false)))
  return [...separated([...inside, SOME_STRING]), "break", repeated(SOME_STRING)]
}

function piecesOf(shell: Shell, part: WordPart, isQuoted: boolean): Piece[] {
  if (part.type === "DoubleQuoted" || part.type === "LocaleString")
    return part.parts.length ? part.parts.flatMap((inner) => piecesOf(shell, inner, true)) : [EMPTY_STRING]
  if (part.type === "BraceExpansion") return braces(shell, part)
  const expansion = expandPart(shell, part)
  if (expansion.kind === "list") {
    if (isQuoted) return expansion.joined ? [joined(shell, expansion)] : separated(expansion.items)
    // In `${name:+"$@"}` the quotes are inside the braces.
    const isGuarded =
      part.type === "ParameterExpansion" &&
      part.operation?.type === "Default" &&
      part.operation.operand.text.startsWith('"')
    return separated(isGuarded ? expansion.items : mapItems(expansion.items, (item) => fieldsOf(split(shell, item))))
  }
  const text = asText(expansion)
  if (part.type === "Glob" || part.type === "ExtendedGlob") return [hasTaint(text) ? text : SOME_STRING]
  return isQuoted || !part.type.endsWith("Expansion") ? [text] : split(shell, text)
}

/** `${name:+--flag "$name"}` is the usual way to pass an option only where there is a value, and gives two fields. */
function optionalFields(shell: Shell, word: Word): Item[] | undefined {
  const [part, other] = partsIn(word)
  if (other || part?.type !== "ParameterExpansion" || part.operation?.type !== "Default") return undefined
  const { operator, operand } = part.operation
  if (!operator.endsWith("+") || /[@*]/.test(part.parameter + (part.index?.text ?? ""))) return undefined
  const holder = shell.machine.array([])
  const fill = (): Value => {
    const pieces = partsIn(operand).flatMap((each) =>
      each.type === "Literal" ? split(shell, literal(each.value), " \t\n") : piecesOf(shell, each, false),
    )
    shell.state.write(holder.items, fieldsOf(pieces))
    return EMPTY_STRING
  }
  expandParameter(
    shell,
    { ...part, operation: { ...part.operation, operand: { ...operand, text: "" } } },
    { ...wordsOf(shell), text: (each) => (each === part.index ? textOfWord(shell, each) : fill()) },
  )
  return [...holder.items.value]
}

/** The fields that a word gives on a command line. */
export function fieldsOfWord(shell: Shell, word: Word): Item[] {
  const [parts, home] = afterTilde(word)
  return optionalFields(shell, word) ?? fieldsOf([...home, ...parts.flatMap((part) => piecesOf(shell, part, false))])
}

/** The same for a list, where it matters that a glob or a program's output can be any number of words. */
export function itemsOfWord(shell: Shell, word: Word): Item[] {
  const isBare = partsIn(word).some(({ type }) => /Glob$|Expansion$/.test(type))
  const isOpen = (field: Value): boolean =>
    textShapes(field)
      .flat()
      .some((part) => typeof part !== "string" && part.kind === "unknown")
  return mapItems(fieldsOfWord(shell, word), (field) => (isBare && isOpen(field) ? repeated(field) : field))
}

export function patternOfWord(shell: Shell, word: Word): Pattern {
  const holes: Value[] = []
  const written = (part: WordPart, isQuoted: boolean): string => {
    if (part.type === "DoubleQuoted") return part.parts.map((inner) => written(inner, true)).join("")
    const isPlain = !("parts" in part) || !part.parts?.some(({ type }) => type.endsWith("Expansion"))
    if (!isQuoted && /^(?:Literal|Glob|ExtendedGlob|BraceExpansion)$/.test(part.type) && isPlain)
      return unquotedInside(part)
    const value = textOfParts(shell, [part])
    const constant = stringOf(value)
    if (constant === undefined) return holes.push(value) ? HOLE : ""
    return isQuoted || part.type.endsWith("Quoted") ? escaped(constant) : constant
  }
  return {
    text: partsIn(word)
      .map((part) => written(part, false))
      .join(""),
    holes,
  }
}

/** Quotes may stand inside a bracket too, as in `[";'"]`. */
function unquotedInside(part: WordPart): string {
  if (part.type !== "Glob" || !part.parts) return part.text
  const constant = (inner: WordPart): string =>
    "value" in inner ? inner.value : "parts" in inner ? (inner.parts ?? []).map(constant).join("") : ""
  return `[${part.parts.map((inner) => (inner.type === "Literal" ? inner.text : escaped(constant(inner)))).join("")}]`
}
