import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import type { Fix } from "../fix.js"
import { quoteValues } from "../shell/quote.js"
import { receiverOf } from "./calls.js"
import { quotedBy, spotsIn, type Spot } from "./command.js"
import type { Patch } from "./patch.js"
import { asOperand, charsOf, holding, itemsOf, literalText, outlineOf, rewrite } from "./text.js"

/** Keeps a program from reading the value as an option: with its separator where that fits, else with a test. */
export function endOptions(sink: ts.CallLikeExpression, patch: Patch): Fix | undefined {
  const { hazard, call } = patch.slice.flow
  const spots = spotsIn(sink, patch.slice)?.filter((spot) => startsWord(spot, patch))
  if (hazard.kind !== "option" || !spots) return undefined
  const refusal = "Refuse a value that starts with a dash"
  if (hazard.position === "words")
    return quoteValues(spots, patch, (place) => patch.helper("notOption", place)) ? patch.finish(refusal) : undefined

  const [only] = spots
  const { separator, afterSeparator } = hazard
  if (only && spots.length === 1 && separator && !afterSeparator && addSeparator(only, separator, sink, patch))
    return patch.finish(`Put \`${separator}\` before the value`, `separator at ${call.span.file}:${call.span.start}`)
  for (const spot of spots) refuseDash(spot, patch)
  return patch.finish(refusal)
}

function startsWord({ value, line }: Spot, { slice }: Patch): boolean {
  if (itemsOf(quotedBy(unwrap(value), slice) ?? value)[0]?.char !== undefined) return false
  const start = line && holding(line.words, line.index)?.start
  return !line || /^["']?$/.test(outlineOf(line.items.slice(start, line.index)))
}

function refuseDash({ value, isList }: Spot, patch: Patch): void {
  const test = patch.helper("notOption", value)
  const node = unwrap(value)
  if (isList) {
    const isMapped = /\.map\((?:String|shellQuote\d*)\)$/.test(node.getText())
    const list = (isMapped && receiverOf(node, /^map$/)) || node
    patch.replace(node.getText().endsWith("(String)") ? node : list, `${asOperand(list)}.map(${test})`)
    return
  }
  const quoted = [node, ...patch.slice.originsOf(node)].flatMap((each) => quotedBy(unwrap(each), patch.slice) ?? [])
  for (const target of quoted.length > 0 ? quoted : [value]) {
    const isConverted = ts.isCallExpression(target) && target.expression.getText() === "String"
    const code = ((isConverted && target.arguments[0]) || target).getText()
    // A missing value that the code filters out must stay missing, and not become the word "undefined".
    const isFiltered = ts.isArrayLiteralExpression(target.parent) && receiverOf(target.parent.parent.parent, /^filter$/)
    const guard = isFiltered && ts.isLeftHandSideExpression(target) ? `${code} && ` : ""
    if (isFiltered && ts.isBinaryExpression(target)) patch.replace(target.right, `${test}(${target.right.getText()})`)
    else patch.replace(target, `${guard}${patch.helper("notOption", target)}(${code})`)
  }
}

/**
 * The separator makes operands of all the words after it, so these must be in sight, and none may be an option. It
 * must also come before the first operand, as some programs stop reading options there and would take it for a file.
 */
function addSeparator({ value, line }: Spot, separator: string, sink: ts.Node, patch: Patch): boolean {
  const { slice } = patch
  const script = slice.scriptOf(value)
  const fits = (before: readonly string[], after: readonly (string | ts.Expression)[]): boolean =>
    (!before.at(-1)?.includes("\uFFFC") || /^-/.test(before.at(-1) ?? "") || /^-/.test(before.at(-2) ?? "")) &&
    !before.includes("--") &&
    after.every((word) => (typeof word === "string" ? /^[\w./]/.test(word) : isOperand(word)))
  if (line) {
    const { items, words, index } = line
    const outline = outlineOf(items)
    const own = holding(words, index)
    const end = index + outline.slice(index).search(/\s\d?[<>]|[|&;\n]|$/)
    const textOf = ({ start, end }: { start: number; end: number }): string => outline.slice(start, end)
    const after = words.filter(({ start }) => start > index && start < end)
    const before = words.filter((word) => word.end <= index).map(textOf)
    const isWhole = isArgumentOf(sink, items[index]?.operand) && new Set(items.map(({ operand }) => operand)).size === 1
    if (
      !own ||
      !isWhole ||
      !fits(
        before,
        after.map((word) => items[word.start]?.value ?? textOf(word)),
      )
    )
      return false
    const added = [...charsOf(`${separator} `), ...items.slice(own.start, own.end)]
    return patch.add(...rewrite(items, [{ ...own, items: added }], script))
  }
  const word = ts.isSpreadElement(value.parent) ? value.parent : value
  const list = word.parent
  if (!ts.isArrayLiteralExpression(list) || !isArgumentOf(sink, list)) return false
  const position = list.elements.indexOf(word)
  const before = list.elements.slice(0, position).map((each) => outlineOf(itemsOf(each)))
  const after = list.elements.slice(position + 1).map((each) => literalText(each) ?? each)
  const start = word.getStart()
  return fits(before, after) && patch.add(script.insert(start, `${script.quote(separator)},${script.gapLike(start)}`))
}

/** Only then is it certain that no other code adds options after it. */
const isArgumentOf = (sink: ts.Node, node: ts.Node | undefined): boolean =>
  node?.parent === sink ||
  (node !== undefined &&
    ts.findAncestor(node.parent, ts.isCallLikeExpression) === sink &&
    !ts.isSpreadElement(node.parent) &&
    !ts.isConditionalExpression(node.parent))

/** Another argument of the tool, as opposed to a variable that may hold a flag. */
const isOperand = (word: ts.Expression): boolean =>
  /^(?:(?:String|shellQuote)\()?(?:args|input|params)\.(?!\w*(?:flag|opt|arg|extra))\w+\)?$/i.test(word.getText())
