import type { ApiCall, Gate, ToolRun } from "../evaluate/evaluator.js"
import type { View } from "../evaluate/view.js"
import type { Ask, Capability } from "../facts/tool.js"
import { constantOf, HOLE, isModel, outline } from "./parts.js"
import { type Omissions, omissionsOf } from "./unshown.js"

/** The properties of a request for approval. Without the `required` ones, OpenCode cannot show the prompt. */
interface RequestShape {
  readonly permission: string
  readonly patterns: string
  readonly required: readonly string[]
}

const REQUESTS = new Map<string, RequestShape>([
  ["opencode:context.ask", { permission: "permission", patterns: "patterns", required: ["always", "metadata"] }],
  ["opencode:plugin.permission.assert", { permission: "action", patterns: "resources", required: [] }],
])

export type GateLists = ApiCall["gates"]

/** An ask as far as its call shows it. `order` is the number of effects seen before it. */
export interface Request extends Omit<Ask, "protects"> {
  readonly defect?: "malformed" | "no-patterns"
  readonly order: number
  readonly omissions?: Omissions
}

/** Something that a refusal should stop. */
export interface Work {
  readonly capability: Capability
  readonly steeredBy: readonly string[]
  readonly gates: GateLists
}

export function readRequest(call: ApiCall, span: Ask["span"], order: number): Request | undefined {
  const shape = REQUESTS.get(call.name)
  if (!shape) return undefined
  const [request] = call.arguments
  if (!request) return { span, order, patterns: [], shows: [], defect: "malformed" }

  const permission = request.get(shape.permission).constant()
  const list = request.get(shape.patterns)
  const items = list.lists().flat()
  const texts = items.flatMap((item) => item.texts())
  const patterns = texts.map((text) => ({
    text: outline(text).replaceAll(HOLE, "*"),
    constant: constantOf(text) !== undefined,
  }))
  const defect = defectOf(request, list, shape)
  return {
    span,
    order,
    defect,
    omissions: omissionsOf(list),
    permission: typeof permission === "string" ? permission : undefined,
    patterns: patterns.length > 0 || defect ? patterns : [{ text: "*", constant: false }],
    shows: [...new Set((items.length > 0 ? items : [list]).flatMap(shownWhole))],
    showsPieces: list.modelParts().flatMap(({ argument, piece }) => (piece ? [{ argument, piece }] : [])),
  }
}

/** The arguments that a pattern holds in full. One that it cuts short when it is long does not count. */
function shownWhole(pattern: View): string[] {
  const isCut = (argument: string): boolean =>
    pattern.texts().some((text) => {
      const own = text.filter(isModel).filter((part) => part.argument === argument)
      return own.length > 0 && own.every(({ piece }) => piece)
    })
  return pattern.modelParts().flatMap(({ argument, piece }) => (piece || isCut(argument) ? [] : [argument]))
}

/** Whether a package gets the function that asks, or an object that leads to it. */
export function handsOverAsking({ module, name, arguments: values }: ApiCall): boolean {
  const leadsToAsk = (value: View): boolean => {
    const given = value.api()?.name
    return given !== undefined && [...REQUESTS.keys()].some((ask) => `${ask}.`.startsWith(`${given}.`))
  }
  return module !== "" && !name.startsWith("opencode:") && values.some(leadsToAsk)
}

function defectOf(request: View, list: View, shape: RequestShape): Request["defect"] {
  const lacks = (key: string): boolean => request.get(key).kind === "undefined"
  if (request.kind === "string" || list.kind === "string") return "malformed"
  if (list.kind === "array" && list.lists().every((items) => items.length === 0)) return "no-patterns"
  return [shape.permission, shape.patterns, ...shape.required].some(lacks) ? "malformed" : undefined
}

const passes = (gates: GateLists, gate: Gate): boolean => gates.some((list) => list.includes(gate))

const onlyReads = ({ capability }: Work): boolean => capability === "file-read" || capability === "sql-read"

/** Whether a refusal stops the tool's work, now that all of the work is known, in the order that it was seen. */
export function protectionOf(request: Request, gate: Gate, seen: readonly Work[], run: ToolRun): Ask["protects"] {
  if (request.defect) return request.defect
  if (!gate.awaited) return "not-awaited"

  const work = seen.every(onlyReads) ? seen : seen.filter((item) => !onlyReads(item))
  const open = work.filter(({ gates }) => gates.length === 0)
  const later = new Set(seen.slice(request.order))
  const openLater = open.filter((item) => later.has(item))
  if (work.some(({ gates }) => passes(gates, gate))) {
    // A fixed command before the prompt usually gathers what the prompt shows.
    return openLater.length > 0 || open.some(({ steeredBy }) => steeredBy.length > 0) ? "sometimes" : "always"
  }
  if (openLater.length > 0) return gate.caught ? "swallowed" : "sometimes"
  if (open.some((item) => !onlyReads(item))) return "too-late"
  return gate.caught && !passes(run.gatesAtExit, gate) ? "swallowed" : "always"
}
