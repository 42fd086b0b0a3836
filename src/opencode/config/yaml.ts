import type { State } from "js-yaml"
import type { Span } from "../../facts/source.js"
import { MAX_DEPTH } from "../../workspace/nesting.js"
import { objectOf, type ConfigNode, type Parsed } from "./tree.js"

// OpenCode reads front matter with js-yaml 3. Other parsers, and version 4, accept and refuse other texts.
const jsYaml = (): typeof import("js-yaml") => require("js-yaml") as typeof import("js-yaml")

/** One node as the parser met it. */
interface Frame {
  readonly start: number
  end: number
  value: unknown
  readonly children: Frame[]
}

/** Turns two offsets in the parsed text into a place in the file. */
export type Locate = (start: number, end: number) => Span

export function parseYaml(text: string, locate: Locate): Parsed {
  const open: Frame[] = [{ start: 0, end: text.length, value: undefined, children: [] }]
  const listener = (event: "open" | "close", state: State): void => {
    // Each level of nesting opens up to two frames.
    if (open.length > 2 * MAX_DEPTH) throw new RangeError()
    if (event === "open") return void open.push({ start: state.position, end: 0, value: undefined, children: [] })
    const frame = open.pop()
    if (frame) open.at(-1)?.children.push(Object.assign(frame, { end: state.position, value: state.result as unknown }))
  }
  try {
    jsYaml().safeLoad(text, { listener })
  } catch (thrown) {
    const { reason = "it cannot be parsed", mark } = thrown as { reason?: string; mark?: { position: number } }
    const span = lineAround(text, mark?.position ?? 0, locate)
    if (thrown instanceof RangeError || reason.includes("exceeded max"))
      return { unknown: `its front matter is nested or merged past ${MAX_DEPTH} levels`, span }
    return { error: reason.replace(/ ".*/s, ""), span }
  }
  const root = open[0]?.children[0]
  return { tree: root ? new TreeBuilder(text, locate).build(root) : objectOf(locate(0, 0), []) }
}

function lineAround(text: string, position: number, locate: Locate): Span {
  const inText = Math.max(0, Math.min(position, text.trimEnd().length - 1))
  const start = text.lastIndexOf("\n", Math.max(0, inText - 1)) + 1
  const line = /[^\r\n]*/.exec(text.slice(start))?.[0] ?? ""
  return locate(start + line.length - line.trimStart().length, start + line.length)
}

const isMapping = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype

const BLANKS_AND_COMMENTS = /(?:\s|#.*)*/y
const COLON = /\s*:/y

function matchAt(pattern: RegExp, text: string, offset: number): string | undefined {
  pattern.lastIndex = offset
  return pattern.exec(text)?.[0]
}

/** Values come from the parser's result, and places from the frames that it reported on the way. */
class TreeBuilder {
  /** An alias gives the anchored node again, so nested aliases cost nothing. */
  private readonly built = new Map<unknown, ConfigNode>()

  constructor(
    private readonly text: string,
    private readonly locate: Locate,
  ) {}

  build(outer: Frame): ConfigNode {
    const frame = innermost(outer)
    const { value } = frame
    const span = this.spanOf(frame)
    if (!isMapping(value) && !Array.isArray(value)) return { kind: "scalar", span, value }
    const known = this.built.get(value)
    if (known) return known
    const node: ConfigNode = Array.isArray(value)
      ? { kind: "list", span, items: frame.children.map((child) => this.build(child)) }
      : objectOf(span, this.pairs(frame.children))
    this.built.set(value, node)
    return node
  }

  private pairs(children: readonly Frame[]): { key: string; keySpan: Span; value: ConfigNode }[] {
    const pairs = new Map<string, { key: string; keySpan: Span; value: ConfigNode }>()
    for (let index = 0; index < children.length; index++) {
      const keyFrame = children[index]
      if (!keyFrame || keyFrame.value === null) continue
      const key = this.keyOf(keyFrame)
      const keySpan = this.spanOf(keyFrame)
      const valueFrame = matchAt(COLON, this.text, keyFrame.end) === undefined ? undefined : children[++index]
      const value: ConfigNode =
        valueFrame && valueFrame.value !== null
          ? this.build(valueFrame)
          : { kind: "scalar", span: keySpan, value: null }
      if (key !== "<<") pairs.set(key, { key, keySpan, value })
      else for (const entry of mergedEntries(value)) if (!pairs.has(entry.key)) pairs.set(entry.key, entry)
    }
    return [...pairs.values()]
  }

  /** A collection can be a key too. It is named as written, since it may have a `toString` entry of its own. */
  private keyOf({ value, start, end }: Frame): string {
    return value instanceof Object ? this.text.slice(start, end).trim() : String(value)
  }

  private spanOf(frame: Frame): Span {
    const start = frame.start + (matchAt(BLANKS_AND_COMMENTS, this.text, frame.start)?.length ?? 0)
    return this.locate(start, Math.max(start, this.endOf(frame)))
  }

  /** A block collection closes after the blank lines and comments that follow it, so its last child gives the end. */
  private endOf(frame: Frame): number {
    const last = frame.children.findLast((child) => child.value !== null)
    const closer = this.text[frame.end - 1]
    if (last && closer !== "}" && closer !== "]") return this.endOf(last)
    return frame.start + this.text.slice(frame.start, frame.end).trimEnd().length
  }
}

/** The parser first tries a value as the key of a mapping, which wraps it in a second frame. */
function innermost(frame: Frame): Frame {
  const [only] = frame.children
  return only && frame.children.length === 1 && Object.is(only.value, frame.value) ? innermost(only) : frame
}

const mergedEntries = (node: ConfigNode): { key: string; keySpan: Span; value: ConfigNode }[] =>
  (node.kind === "list" ? node.items : [node]).flatMap((item) =>
    item.kind === "object" ? [...item.entries.values()] : [],
  )
