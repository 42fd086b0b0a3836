import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { keyOf, valueOf } from "../code/syntax.js"
import type { Fix } from "../fix.js"
import { receiverOf } from "./calls.js"
import { quotedBy, spotsIn } from "./command.js"
import type { Patch } from "./patch.js"
import { codeOf, holding, isConcatenation, itemsOf, outlineOf, type Item } from "./text.js"

/** A value with such a name has slashes of its own, as `owner/repo` and `docs/index.md` do. */
const SEVERAL_SEGMENTS = /(?:path|file|filename|repo|repository|branch|ref|package|pkg|model|image)$/i
/** Such a value may bring a query too, which encoding would spoil. */
const REST_OF_ADDRESS = /(?:endpoint|route|url|uri)$/i

/** Encodes a value that stands in the path or the host name of a URL, or holds the URL to the server that the code names. */
export function mendUrl(sink: ts.CallLikeExpression, patch: Patch): Fix | undefined {
  const { slice } = patch
  const { hazard } = slice.flow
  const mender = new UrlMender(patch)
  if ("program" in hazard && hazard.program) {
    for (const { value, line } of spotsIn(sink, slice) ?? []) {
      const word = line && holding(line.words, line.index)
      const items = line?.items.slice(word?.start, word?.end) ?? []
      if (/\uFFFC?\/.*\uFFFC/.test(outlineOf(items))) mender.inString(items, undefined, "")
      else mender.inValue(quotedBy(unwrap(value), slice) ?? value, "")
    }
  } else if (ts.isCallExpression(sink) || ts.isNewExpression(sink)) {
    const [address] = sink.arguments ?? []
    if (address) mender.inValue(address, "")
  }
  return patch.finish(hazard.kind === "host" ? "Keep the request on its server" : "Encode the value for the URL")
}

class UrlMender {
  private readonly seen = new Set<ts.Node>()

  constructor(private readonly patch: Patch) {}

  /** `before` is the outline of what precedes the value in the address. */
  inValue(expression: ts.Expression, before: string): void {
    const node = unwrap(expression)
    const { patch } = this
    const { slice } = patch
    if (this.seen.has(node) || !slice.carries(node)) return
    this.seen.add(node)
    if (isConcatenation(node)) return this.inString(itemsOf(node), node, before)
    if (ts.isObjectLiteralExpression(node)) {
      const addresses = node.properties.filter((member) => /^(?:url|uri|path)$/.test(keyOf(member) ?? ""))
      return addresses.flatMap((member) => valueOf(member) ?? []).forEach((value) => this.inValue(value, before))
    }
    const [address, base] = isNewUrl(node) ? (node.arguments ?? []) : []
    if (address && base && slice.flow.hazard.kind === "host" && !slice.carries(base))
      return void patch.replace(
        node,
        `new URL(${patch.helper("sameOrigin", node)}(${base.getText()}, ${address.getText()}))`,
      )
    const named = slice.flow.hazard.kind === "host" && ts.isConditionalExpression(node) ? this.baseIn(node) : undefined
    if (named) return void patch.replace(node, `${patch.helper("sameOrigin", node)}(${named}, ${node.getText()})`)
    const whole = ts.isPropertyAccessExpression(node) && node.name.text === "href" ? node.expression : undefined
    const inner = address ?? whole ?? receiverOf(node, /^toString$/)
    for (const input of inner ? [inner] : [...slice.originsOf(node), ...slice.additionsTo(node)])
      this.inValue(input, before)
  }

  inString(items: readonly Item[], node: ts.Expression | undefined, outer: string): void {
    const { patch } = this
    const { slice } = patch
    const outline = outlineOf(items)
    for (const [index, { value }] of items.entries()) {
      const before = outer + outline.slice(0, index)
      if (!value || !slice.carries(value) || /[?#]/.test(before)) continue
      const isInHost = /^["']?\w+:\/\/[^/]*$/.test(before) && /^[^/]*\.[a-z]/i.test(outline.slice(index))
      if (slice.flow.hazard.kind === "host" && !isInHost) {
        if (before === "") this.inValue(value, before)
        else if (node && index > 0 && !/[/.@:]$|[^/]\/[^/]/.test(before)) {
          const base = codeOf(items.slice(0, index), slice.scriptOf(node))
          return void patch.replace(node, `${patch.helper("sameOrigin", node)}(${base}, ${node.getText()})`)
        }
      } else if (before === "" || this.isBuilt(value, new Set())) this.inValue(value, before)
      else this.encode(value, isInHost)
    }
  }

  /** The server of ``isFull ? address : `${BASE}/${address}` ``, which is meant for both branches. */
  private baseIn({ whenTrue, whenFalse }: ts.ConditionalExpression): string | undefined {
    const { slice } = this.patch
    const [built, other] = [whenTrue, whenFalse].map(unwrap).filter(isConcatenation)
    const items = built && !other ? itemsOf(built) : []
    const lead = items.slice(
      0,
      Math.max(
        0,
        items.findIndex(({ value }) => value && slice.carries(value)),
      ),
    )
    const end = /^(?:\w+:\/\/[^/]+|\uFFFC)/.exec(outlineOf(lead))?.[0].length
    return end === undefined ? undefined : codeOf(lead.slice(0, end), slice.scriptOf(whenTrue))
  }

  /** Whether the code puts the value together from a path of its own and the model's text. */
  private isBuilt(expression: ts.Expression, seen: Set<ts.Node>): boolean {
    const node = unwrap(expression)
    const { slice } = this.patch
    if (seen.has(node) || !slice.carries(node)) return false
    seen.add(node)
    if (isConcatenation(node)) return /[/?]/.test(outlineOf(itemsOf(node)))
    return [...slice.originsOf(node), ...slice.additionsTo(node)].some((input) => this.isBuilt(input, seen))
  }

  private encode(value: ts.Expression, isInHost: boolean): void {
    const { patch } = this
    const { argument } = patch.slice.flow
    const node = unwrap(value)
    const callee = ts.isCallExpression(node) ? node.expression.getText() : ""
    if (REST_OF_ADDRESS.test(argument) || /^(?:encodeURIComponent|urlSegment)/.test(callee)) return
    const hasSlashes = SEVERAL_SEGMENTS.test(argument) || /\w\/\w/.test(patch.schema?.description?.text ?? "")
    const helper = patch.helper(hasSlashes && !isInHost ? "urlSegments" : "urlSegment", node)
    const inner = /^(?:encodeURI|String)$/.test(callee) ? (node as ts.CallExpression).arguments[0] : undefined
    patch.replace(value, `${helper}(${(inner ?? value).getText()})`)
  }
}

const isNewUrl = (node: ts.Node): node is ts.NewExpression =>
  ts.isNewExpression(node) && node.expression.getText() === "URL"
