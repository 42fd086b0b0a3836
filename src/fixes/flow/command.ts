import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { keyOf, valueOf } from "../code/syntax.js"
import { functionCalledBy, receiverOf, resultsOf } from "./calls.js"
import type { Slice } from "./slice.js"
import { holding, isConcatenation, itemsOf, literalText, outlineOf, quotedIn, type Item, type Range } from "./text.js"

/** A place where the flow's argument enters a command. */
export interface Spot {
  readonly value: ts.Expression
  /** The value is an array, of which each item is a word. */
  readonly isList: boolean
  /** A shell parses the value, which is not so for an item of an argument array or a value in Bun's `$`. */
  readonly isParsed: boolean
  readonly line?: Line
}

/** The string that a value stands in. */
export interface Line {
  readonly items: readonly Item[]
  readonly index: number
  /** The words of the line, each with its quotes. */
  readonly words: readonly Range[]
  readonly quoted?: Range & { readonly quote: string }
}

const SHELL_TOKENS = /\\[^]|('[^']*'|"(?:\\[^]|[^"\\])*")/g
const WORDS = /(?:\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|[^\s|&;<>()])+/g
const SOUND_ESCAPE = /'\\\\''|'\\?"'\\?"'/
const COMMAND_KEYS = /^(?:cmd|command|args|raw)$/

/** The value that a call quotes soundly for a shell, if it is such a call. */
export function quotedBy(node: ts.Expression, slice: Slice): ts.Expression | undefined {
  if (!ts.isCallExpression(node) || node.arguments.length !== 1) return undefined
  const callee = functionCalledBy(node, slice.scripts)
  const isQuoter = callee ? SOUND_ESCAPE.test(callee.getText()) : /^shellQuote\d*$/.test(node.expression.getText())
  return isQuoter && (callee?.parameters.length ?? 1) === 1 && !/\s/.test(literalsOf(resultsOf(callee)))
    ? node.arguments[0]
    : undefined
}

const literalsOf = (nodes: readonly ts.Expression[]): string => nodes.map((node) => outlineOf(itemsOf(node))).join("")

/** Finds where the flow's argument enters the command that `sink` starts. Undefined where its quoting is not clear. */
export function spotsIn(sink: ts.CallLikeExpression, slice: Slice): Spot[] | undefined {
  const finder = new SpotFinder(slice, /["'`](?:ssh|adb)["'`\s]/.test(sink.getText()))
  if (ts.isTaggedTemplateExpression(sink)) finder.inString(sink.template, false)
  else if (ts.isCallExpression(sink)) sink.arguments.forEach((argument, index) => finder.inWords(argument, index === 0))
  return finder.isUnclear ? undefined : finder.spots
}

/** Whether the value is a piece of a command line with spaces or quotes of its own, and not one word. */
export function isFragment(expression: ts.Expression, slice: Slice, seen = new Set<ts.Node>()): boolean {
  const node = unwrap(expression)
  if (seen.has(node) || quotedBy(node, slice)) return false
  seen.add(node)
  if (isJoined(node)) return true
  if (isConcatenation(node) && /[\s'"]/.test(outlineOf(itemsOf(node)))) return true
  return inputsOf(node, slice).some((input) => isFragment(input, slice, seen))
}

const isJoined = (node: ts.Node): node is ts.CallExpression =>
  receiverOf(node, /^join$/) !== undefined &&
  /^\s|\s$/.test(literalText((node as ts.CallExpression).arguments[0]) ?? "")

function inputsOf(node: ts.Expression, slice: Slice): ts.Expression[] {
  if (isConcatenation(node)) return itemsOf(node).flatMap(({ value }) => value ?? [])
  const trimmed = receiverOf(node, /^trim(?:Start|End)?$/)
  return trimmed ? [trimmed] : [...slice.originsOf(node), ...slice.additionsTo(node)]
}

class SpotFinder {
  readonly spots: Spot[] = []
  isUnclear = false
  private readonly seen = new Set<ts.Node>()

  /** `isRemote` is for `ssh` and its like, which hand each of their words to a shell. */
  constructor(
    private readonly slice: Slice,
    private readonly isRemote: boolean,
  ) {}

  /** A value that gives one word or several. If `mayBeLine`, the program takes a string here for a command line. */
  inWords(expression: ts.Expression, mayBeLine: boolean, line?: Line): void {
    const node = unwrap(expression)
    const { slice } = this
    if (!slice.carries(node)) return
    if (slice.leavesOf(node).some(ts.isObjectLiteralExpression)) {
      const members = slice
        .leavesOf(node)
        .flatMap((leaf) => (ts.isObjectLiteralExpression(leaf) ? leaf.properties : []))
      for (const member of members) {
        const value = COMMAND_KEYS.test(keyOf(member) ?? "") ? valueOf(member) : undefined
        if (value) this.inWords(value, true)
      }
    } else if (this.isList(node)) this.inList(node, false)
    else if (mayBeLine && isFragment(node, slice)) this.inFragment(node)
    else this.spots.push({ value: expression, isList: false, isParsed: false, line })
  }

  inString(node: ts.Expression, isParsed: boolean): void {
    const items = itemsOf(node)
    const outline = outlineOf(items)
    const quotes = quotedIn(items, SHELL_TOKENS)
    // Quotes mean something else in a here-document.
    if (!quotes || (isParsed && /<<(?!<)/.test(outline.replaceAll("<<<", "")))) return void (this.isUnclear = true)
    const words = [...outline.matchAll(WORDS)].map(({ 0: text, index }) => ({ start: index, end: index + text.length }))
    for (const [index, { value }] of items.entries()) {
      if (!value || !this.slice.carries(value)) continue
      const line = { items, index, words, quoted: holding(quotes, index) }
      if (!isParsed) this.inWords(value, /(?:\s-\w*c|\bssh\s.*)\s+["']?$/.test(outline.slice(0, index)), line)
      else if (!line.quoted && isFragment(value, this.slice)) this.inFragment(value)
      else this.spots.push({ value, isList: false, isParsed, line })
    }
  }

  private inFragment(expression: ts.Expression): void {
    const node = unwrap(expression)
    if (!this.isNew(node)) return
    if (!isFragment(node, this.slice)) this.spots.push({ value: expression, isList: false, isParsed: true })
    else if (isConcatenation(node)) this.inString(node, true)
    else if (isJoined(node)) this.inList(receiverOf(node, /./) as ts.Expression, true)
    else for (const input of inputsOf(node, this.slice)) this.inFragment(input)
  }

  private inList(expression: ts.Expression, isParsed: boolean): void {
    const node = unwrap(ts.isSpreadElement(expression) ? expression.expression : expression)
    if (!this.isNew(node)) return
    const inItems = (items: readonly ts.Expression[]): void =>
      items.forEach((item, index) => {
        if (ts.isSpreadElement(item) || this.isList(item)) this.inList(item, isParsed)
        else if (isParsed) this.inFragment(item)
        else this.inWords(item, items.slice(0, index).some(takesLine) || this.isRemote)
      })
    const [callback] = ts.isCallExpression(node) ? node.arguments : []
    const results =
      receiverOf(node, /^(?:map|flatMap)$/) && callback && ts.isFunctionLike(callback) ? resultsOf(callback) : []
    if (ts.isArrayLiteralExpression(node)) inItems(node.elements)
    else if (results.length > 0) inItems(results)
    else if (!this.isBuilt(node)) this.spots.push({ value: node, isList: true, isParsed })
    else if (receiverOf(node, /^(?:filter|flat|concat)$/)) {
      this.inList(receiverOf(node, /./) as ts.Expression, isParsed)
      if (receiverOf(node, /^concat$/)) inItems((node as ts.CallExpression).arguments)
    } else {
      for (const origin of this.slice.originsOf(node)) inItems([origin])
      inItems(this.slice.additionsTo(node))
    }
  }

  private isNew(node: ts.Expression): boolean {
    return !this.seen.has(node) && this.seen.add(node) && this.slice.carries(node)
  }

  /** Whether the code writes the items of the array itself, rather than passing on an array of the model's. */
  private isBuilt(node: ts.Expression, depth = 0): boolean {
    const declaresRest = ts.isIdentifier(node) && this.slice.isRest(node)
    return (
      declaresRest ||
      this.slice.leavesOf(node).some((leaf) => {
        const list = depth < 8 ? receiverOf(leaf, /^(?:filter|flat|concat)$/) : undefined
        if (list) return this.isBuilt(list, depth + 1)
        return ts.isArrayLiteralExpression(leaf) && (leaf.elements.length > 0 || !ts.isBinaryExpression(leaf.parent))
      })
    )
  }

  private isList(node: ts.Expression): boolean {
    const { slice } = this
    const isWholeArray = (leaf: ts.Expression): boolean => slice.flow.argument.endsWith("[]") && slice.isArgument(leaf)
    return (
      this.isBuilt(node) ||
      slice.leavesOf(node).some((leaf) => receiverOf(leaf, /^(?:map|flatMap|split|filter)$/) ?? isWholeArray(leaf))
    )
  }
}

const takesLine = (word: ts.Expression): boolean => /^-\w*c$/.test(literalText(word) ?? "")
