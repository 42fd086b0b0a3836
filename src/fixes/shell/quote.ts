import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { groupsOf } from "../../policy/groups.js"
import { receiverOf } from "../flow/calls.js"
import { isFragment, quotedBy, type Line, type Spot } from "../flow/command.js"
import { withoutEscapes } from "../flow/escapes.js"
import type { Patch } from "../flow/patch.js"
import {
  asOperand,
  charsOf,
  codeOf,
  computed,
  holding,
  itemsOf,
  literalText,
  outlineOf,
  rewrite,
  type Item,
  type Range,
  type Replacement,
} from "../flow/text.js"

/** Without quotes, a string with such a name is meant as several operands. */
const LIST_NAME = /(?:files|paths|packages|names|targets|dirs|list)$/i
const PLAIN_WORD = /^[\w./:@=+,%\uFFFC-]*$/

/** Puts real quoting round each value that a shell parses. `check` can put a test of its own inside the quoting. */
export function quoteValues(spots: readonly Spot[], patch: Patch, check?: (place: ts.Node) => string): boolean {
  const open = spots.filter((spot) => spot.isParsed && !isQuoted(spot, patch))
  const quoter = new Quoter(patch, check)
  return groupsOf(open, (spot) => spot.line?.items ?? spot).every((group) => {
    const [{ line, value }] = group
    if (!line) {
      const code = quoter.bare(group[0])
      return code !== undefined && patch.replace(value, code)
    }
    const distinct = groupsOf(group, (spot) => quoter.rangeOf(spot.line as Line).start)
    const replacements = distinct.map(([spot]) => quoter.inLine(spot, spot.line as Line))
    if (!replacements.every((each) => each !== undefined)) return false
    return patch.add(...rewrite(line.items, replacements, patch.slice.scriptOf(value)))
  })
}

function isQuoted({ value, line }: Spot, { slice }: Patch): boolean {
  const isMapped = (node: ts.Expression): boolean => /\.map\(shellQuote\d*\)$/.test(node.getText())
  const quotes = (node: ts.Expression): boolean => {
    const origins = slice.originsOf(node).filter(slice.carries)
    return (
      quotedBy(unwrap(node), slice) !== undefined || isMapped(node) || origins.some((each) => quotedBy(each, slice))
    )
  }
  return !line?.quoted && quotes(value)
}

class Quoter {
  constructor(
    private readonly patch: Patch,
    private readonly check?: (place: ts.Node) => string,
  ) {}

  /** What is quoted as a whole: the old quotes, a path such as `${folder}/${name}`, or else the value alone. */
  rangeOf({ items, index, words, quoted }: Line): Range {
    if (quoted) return quoted
    const word = holding(words, index)
    const parts = items.slice(word?.start, word?.end)
    const isPath =
      word &&
      PLAIN_WORD.test(outlineOf(parts)) &&
      outlineOf(items.slice(word.start, index)).includes("/") &&
      parts.every(({ value }) => !value || (!isFragment(value, this.patch.slice) && this.isOneWord(value)))
    return isPath ? word : { start: index, end: index + 1 }
  }

  inLine(spot: Spot, line: Line): Replacement | undefined {
    const { items, quoted } = line
    const range = this.rangeOf(line)
    if (range.end - range.start === 1) {
      const code = this.bare(spot)
      return code === undefined ? undefined : { ...range, items: [computed(code)] }
    }
    const inner = quoted ? items.slice(range.start + 1, range.end - 1) : items.slice(range.start, range.end)
    if (quoted?.quote !== '"' || !/[$`\\]/.test(outlineOf(inner).replaceAll('\\"', ""))) {
      const text = quoted?.quote === '"' ? inner.filter(({ char }) => char !== "\\") : inner
      const word = this.word(text, spot.value)
      return word && { ...range, items: [word] }
    }
    // The shell has work to do between these quotes, so they are closed before each value and opened after it.
    if (/\$\(|`|\\\uFFFC/.test(outlineOf(inner))) return undefined
    const parts = inner.map((item) => {
      if (!item.value || !this.patch.slice.carries(item.value)) return [item]
      const word = this.word([item], spot.value)
      return word && [...charsOf('"'), word, ...charsOf('"')]
    })
    if (!parts.every((part) => part !== undefined)) return undefined
    const all = [...charsOf('"'), ...parts.flat(), ...charsOf('"')]
    const outline = outlineOf(all)
    return { ...range, items: all.slice(outline.startsWith('""') ? 2 : 0, outline.endsWith('""') ? -2 : undefined) }
  }

  /** A value that stands outside quotes, where an empty one gives no word and one with spaces gives several. */
  bare({ value, isList }: Spot): string | undefined {
    const node = unwrap(value)
    const quoteAll = (list: string): string =>
      `${list}${this.check ? `.map(${this.check(node)})` : ""}.map(${this.patch.helper("shellQuote", node)})`
    if (isList) return quoteAll(asOperand(node))
    // Outside quotes, `JSON.stringify` is there to quote the value for the shell.
    const isJson = ts.isCallExpression(node) && node.expression.getText() === "JSON.stringify"
    if (isJson)
      return node.arguments.length === 1
        ? this.word(itemsOf(node.arguments[0] as ts.Expression), node)?.code
        : undefined
    const { slice, schema } = this.patch
    const script = slice.scriptOf(node)
    if (!this.isOneWord(node)) return undefined
    if (LIST_NAME.test(slice.flow.argument) && schema?.type === "string")
      return `${quoteAll(`String(${node.getText()}).split(/\\s+/).filter(Boolean)`)}.join(${script.quote(" ")})`
    if (!slice.leavesOf(node).some((leaf) => literalText(leaf) === ""))
      return this.word([{ code: "", value }], node)?.code
    const given = ts.isBinaryExpression(node) && literalText(node.right) === "" ? node.left : node
    const word = this.word([{ code: "", value: given }], node)
    const choice = word && `${asOperand(given)} ? ${word.code} : ${script.quote("")}`
    return choice && (ts.isBinaryExpression(value.parent) ? `(${choice})` : choice)
  }

  /** A default such as `"*.ts"` or `"-a -l"` counts on the shell to expand or split it. */
  private isOneWord(node: ts.Expression): boolean {
    return this.patch.slice
      .leavesOf(node)
      .every((leaf) => !receiverOf(leaf, /^split$/) && PLAIN_WORD.test(literalText(leaf) ?? ""))
  }

  private word(items: readonly Item[], place: ts.Node): Item | undefined {
    const plain = items.map((item) => {
      const code = item.value ? withoutEscapes(item.value, this.patch) : item.code
      return code === undefined ? undefined : { ...item, code }
    })
    if (!plain.every((item) => item !== undefined)) return undefined
    const code = codeOf(plain, this.patch.slice.scriptOf(place))
    return computed(`${this.patch.helper("shellQuote", place)}(${this.check ? `${this.check(place)}(${code})` : code})`)
  }
}
