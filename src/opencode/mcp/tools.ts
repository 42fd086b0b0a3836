import { analyseTools, type Analysis } from "../../effects/index.js"
import type { Evaluator } from "../../evaluate/evaluator.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Gap, Span } from "../../facts/source.js"
import type { Ask, Behaviour, Effect, Flow, Tool, ToolDescription } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { isInHarness } from "../hooks/harness.js"
import { describeText } from "../tools/values.js"
import type { ServerEntry } from "./entries.js"
import type { Offer } from "./offers.js"

interface Analysed extends Analysis {
  readonly offer: Offer
}

/** Analyses what a server offers, and makes one tool of all the offers of a name. */
export function toolsOf(
  server: ServerEntry,
  offers: readonly Offer[],
  evaluator: Evaluator,
  settings: AnalysisSettings,
): { tools: Tool[]; gaps: Gap[] } {
  const entries = offers.map(({ definition, schema, schemaEnforced, span }) => {
    return { definition, schema, schemaEnforced, file: span.file, isInHarness: true }
  })
  const byId = new Map<string, Analysed[]>()
  for (const [index, analysis] of analyseTools(evaluator, entries, settings).entries()) {
    const offer = offers[index] as Offer
    const id = server.prefix + (offer.name?.replace(/[^\w-]/g, "_") ?? "*")
    remember(byId, id, () => []).push({ ...analysis, offer })
  }
  return {
    tools: Array.from(byId, ([id, analysed]) => describe(id, server, analysed)),
    gaps: [...byId].flatMap(([id, analysed]) => analysed.flatMap(gapsOf).map((gap) => ({ ...gap, tools: [id] }))),
  }
}

function gapsOf({ offer, run }: Analysed): Gap[] {
  const own = run.gaps.map((gap): Gap => {
    if (!isInHarness(gap.span)) return gap
    return { ...gap, span: offer.span, message: gap.message.replace("`execute`", "tool") }
  })
  return [...offer.gaps, ...own]
}

function describe(id: string, server: ServerEntry, analysed: readonly Analysed[]): Tool {
  const { declaration, span, schema, schemaEnforced, handler } = (analysed[0] as Analysed).offer
  return {
    id,
    file: server.file,
    span,
    idSpan: span,
    source: "mcp",
    description: descriptionOf(analysed[0]?.offer as Offer),
    schema,
    schemaEnforced,
    schemaSpan: declaration?.inputSpan,
    executeSpan: handler.span,
    resultDefects: [],
    behaviour: behaviourOf(id, span, analysed),
  }
}

function descriptionOf({ declaration, span }: Offer): ToolDescription {
  if (!declaration?.description) return { known: declaration !== undefined, fragments: [], span }
  return describeText(declaration.description, declaration.descriptionSpan)
}

/** OpenCode itself asks before each call of an MCP tool, under the tool's id and about `*`. */
const hostsAsk = (id: string, span: Span): Ask => ({
  span,
  permission: id,
  patterns: [{ text: "*", constant: true }],
  shows: [],
  protects: "always",
})

function behaviourOf(id: string, span: Span, analysed: readonly Analysed[]): Behaviour {
  const asks = [hostsAsk(id, span)]
  const gates = [asks]
  const behaviours = analysed.map(({ behaviour }) => behaviour)
  const effects = new Map(behaviours.flatMap((each) => each.effects).map((effect) => [effect, { ...effect, gates }]))
  const flows = behaviours
    .flatMap((behaviour) => behaviour.flows)
    .map((flow): Flow => ({ ...flow, effect: effects.get(flow.effect) as Effect, gates, trace: traceOf(flow, span) }))
  return {
    effects: [...effects.values()],
    flows,
    handoffs: behaviours.flatMap(({ handoffs }) => handoffs),
    asks,
    defaultsRead: behaviours.flatMap(({ defaultsRead }) => defaultsRead),
    partial: analysed.some((each) => gapsOf(each).length > 0),
  }
}

/** A schema's checks read the arguments before any code of the server does, and the trace then starts at the tool. */
function traceOf({ trace }: Flow, span: Span): Flow["trace"] {
  return trace.flatMap((step, index) => (isInHarness(step.span) ? (index === 0 ? { ...step, span } : []) : step))
}
