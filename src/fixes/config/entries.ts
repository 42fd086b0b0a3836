import { parseTree, type Node as JsonNode, type ParseError } from "jsonc-parser"
import type { ParsedNode, Pair } from "yaml"
import { findTooDeep } from "../../workspace/nesting.js"
import { maskVariables } from "../../opencode/config/variables.js"
import { remember } from "../../util/remember.js"
import type { Sheet } from "../sheet.js"

/** A property of an object, or an item of a list, in JSON or in front matter. */
export interface Entry {
  readonly start: number
  readonly end: number
  readonly key?: { readonly text: string; readonly end: number }
  readonly valueStart: number
}

/** An object or a list. One in brackets has commas between its entries; one in block YAML has none. */
export interface Container {
  readonly start: number
  readonly end: number
  readonly bracketed: boolean
  readonly isList: boolean
  readonly entries: readonly Entry[]
}

const parsed = new WeakMap<Sheet, Container[]>()

/** Every container of a config or an agent file, outermost first. None when the file cannot be parsed. */
export function containersIn(sheet: Sheet): Container[] {
  const parse = /\.jsonc?$/.test(sheet.file) ? jsonContainers : yamlContainers
  const containers = parsed.get(sheet) ?? parse(sheet.file.endsWith(".md") ? frontMatterOf(sheet.text) : sheet.text)
  parsed.set(sheet, containers)
  return containers
}

function jsonContainers(text: string): Container[] {
  const { masked } = maskVariables(text)
  if (findTooDeep(masked) !== undefined) return []
  const errors: ParseError[] = []
  const root = parseTree(masked, errors, { allowTrailingComma: true })
  return root && errors.length === 0 ? jsonContainersAt(root) : []
}

function jsonContainersAt({ type, offset, length, children = [] }: JsonNode): Container[] {
  const inner = children.flatMap(jsonContainersAt)
  if (type !== "object" && type !== "array") return inner
  return [
    {
      start: offset,
      end: offset + length,
      bracketed: true,
      isList: type === "array",
      entries: children.map(jsonEntry),
    },
    ...inner,
  ]
}

function jsonEntry({ type, offset, length, children = [] }: JsonNode): Entry {
  const [key, value] = type === "property" ? children : []
  const entry = { start: offset, end: offset + length, valueStart: value?.offset ?? offset }
  return key ? { ...entry, key: { text: String(key.value), end: key.offset + key.length } } : entry
}

const frontMatterOf = (text: string): string => /^---[^]*?\n(?=---)/.exec(text)?.[0] ?? ""

function yamlContainers(text: string): Container[] {
  const yaml = require("yaml") as typeof import("yaml")
  const document = yaml.parseDocument(text, { uniqueKeys: false })
  // OpenCode forgives an unquoted colon in a value, as in `description: Use: when…`.
  if (document.errors.some((error) => error.code !== "BLOCK_AS_IMPLICIT_KEY")) return []

  const endOf = (node: ParsedNode | Pair<ParsedNode, ParsedNode | null>): number => {
    if (yaml.isPair(node)) return endOf(node.value ?? node.key)
    const last = yaml.isCollection(node) && !node.flow ? node.items.at(-1) : undefined
    return last ? endOf(last) : text.slice(0, node.range[1]).trimEnd().length
  }
  const entryOf = (item: ParsedNode | Pair<ParsedNode, ParsedNode | null>): Entry => {
    if (!yaml.isPair(item)) return { start: item.range[0], end: endOf(item), valueStart: item.range[0] }
    const [start, end] = item.key.range
    const key = { text: yaml.isScalar(item.key) ? String(item.key.value) : "", end }
    return { start, end: endOf(item), key, valueStart: item.value?.range[0] ?? end }
  }
  const containers: Container[] = []
  yaml.visit(document, {
    Collection(_, node) {
      const [start = 0, end = 0] = node.range ?? []
      containers.push({
        start,
        end,
        bracketed: node.flow === true,
        isList: yaml.isSeq(node),
        entries: (node.items as ParsedNode[]).map(entryOf),
      })
    },
  })
  return containers
}

const starts = new WeakMap<Sheet, Map<number, Container>>()

/** The object or list that starts at `offset`, as an entry's value does. */
export function containerAt(sheet: Sheet, offset: number): Container | undefined {
  return remember(starts, sheet, () => new Map(containersIn(sheet).map((one) => [one.start, one]))).get(offset)
}

/** Of a key that is repeated, the last counts. */
export const entryNamed = (container: Container | undefined, name: string): Entry | undefined =>
  container?.entries.findLast(({ key }) => key?.text === name)

/** The object or list that these keys lead to from the top of the file. */
export function containerOn(sheet: Sheet, path: readonly string[]): Container | undefined {
  return path.reduce((container, name) => {
    const entry = entryNamed(container, name)
    return entry && containerAt(sheet, entry.valueStart)
  }, containersIn(sheet)[0])
}

interface Found {
  readonly entry: Entry
  readonly container: Container
}

const indexes = new WeakMap<Sheet, Map<number, Found>>()

/** The outermost entry that starts at `offset`, or else the one whose value does, with its container. */
export function entryAt(sheet: Sheet, offset: number): Found | undefined {
  return remember(indexes, sheet, () => indexOf(sheet)).get(offset)
}

function indexOf(sheet: Sheet): Map<number, Found> {
  const index = new Map<number, Found>()
  for (const edge of ["start", "valueStart"] as const) {
    for (const container of containersIn(sheet))
      for (const entry of container.entries) remember(index, entry[edge], () => ({ entry, container }))
  }
  return index
}
