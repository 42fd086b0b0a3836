import { basename } from "node:path"
import type { ApiCall, CallResult, Gate, ToolRun } from "../evaluate/evaluator.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Span } from "../facts/source.js"
import type { Ask, Behaviour, Effect, Flow, Gates, Handoff } from "../facts/tool.js"
import { followLaunch, noteMissingScript } from "../scripts/follow.js"
import { remember } from "../util/remember.js"
import { asPieceIfUsedAsOne } from "./apis/databases.js"
import { displayName, readerOf } from "./apis/index.js"
import { isServiceCall, sanitize } from "./apis/sanitizers.js"
import { teamReader, teamSanitized } from "./apis/team.js"
import { type GateLists, handsOverAsking, protectionOf, readRequest, type Request } from "./asks.js"
import type { ExampleFinder } from "./examples/index.js"
import { type Handing, handingOf } from "./handoffs.js"
import { judge, launchesIn, type Verdict } from "./judge.js"
import { commandLinesOf } from "./parts.js"
import { type Action, newMemory } from "./scan.js"
import { noteOmissions } from "./unshown.js"

/** An effect whose gates are not yet turned into asks. */
type SeenEffect = Omit<Effect, "gates" | "steeredBy" | "written"> & {
  readonly gates: GateLists
  steeredBy: readonly string[]
  written?: readonly string[]
}

type SeenFlow = Omit<Flow, "effect" | "gates"> & { readonly effect: SeenEffect; readonly gates: GateLists }

const keyOf = ({ file, start, end }: Span): string => `${file}:${start}-${end}`

/** Collects what one run of a tool does. A call that is seen again adds only what is new. */
export class Recorder {
  private readonly memory = newMemory(true)
  private readonly effects = new Map<string, SeenEffect>()
  private readonly flows = new Map<string, SeenFlow>()
  private readonly handoffs = new Map<string, Handoff>()
  private readonly gates = new Map<string, Gate>()
  private readonly requests = new Map<Gate, Request>()
  private mayAskUnseen = false

  constructor(
    private readonly file: string,
    private readonly settings: AnalysisSettings,
    private readonly isInHarness = false,
    private readonly examples?: ExampleFinder,
  ) {}

  observe(call: ApiCall): CallResult | undefined {
    const read = teamReader(call, this.settings) ?? readerOf(call)
    if (!read) return this.observeAsk(call) ?? this.observeOther(call)

    const { scan, actions, verdicts } = judge(call, read, this.memory)
    for (const action of actions) this.addEffect(call, action)
    for (const verdict of verdicts) this.addFlow(call, verdict)
    for (const handed of scan.handings) this.addHandoff(call, handed)
    const launches = launchesIn(scan, read)
    for (const launch of launches) followLaunch(call, launch, launches)
    for (const name of scan.missingScripts) noteMissingScript(call, name)
    return actions.length > 0 ? { kind: "clean" } : (teamSanitized(call, this.settings) ?? sanitize(call))
  }

  finish(run: ToolRun): Behaviour {
    const seen = [...this.effects.values()]
    const asks = new Map<Gate, Ask>()
    for (const [gate, request] of this.requests) {
      const { span, permission, patterns, shows, showsPieces } = request
      const protects = protectionOf(request, gate, seen, run)
      asks.set(gate, { span, permission, patterns, shows, showsPieces, protects })
    }
    const withAsks = <Seen extends { gates: GateLists }>(item: Seen): Omit<Seen, "gates"> & { gates: Gates } => ({
      ...item,
      gates: item.gates.map((list) => list.flatMap((gate) => asks.get(gate) ?? [])),
    })
    const effects = new Map(seen.map((effect) => [effect, withAsks(effect)]))
    return {
      effects: [...effects.values()],
      flows: [...this.flows.values()].map((flow) =>
        asPieceIfUsedAsOne({ ...withAsks(flow), effect: effects.get(flow.effect) as Effect }, this.memory),
      ),
      asks: [...asks.values()],
      handoffs: [...this.handoffs.values()],
      mayAskUnseen: this.mayAskUnseen,
      defaultsRead: run.defaultsRead,
      partial: run.gaps.length > 0,
    }
  }

  private observeOther(call: ApiCall): CallResult | undefined {
    const known = teamSanitized(call, this.settings) ?? sanitize(call)
    const handed = known && !isServiceCall(call) ? undefined : handingOf(call)
    if (handed) this.addHandoff(call, handed)
    return known
  }

  /** One entry for each receiver, at the first call that hands it something. */
  private addHandoff(call: ApiCall, handed: Handing): void {
    const key = `${handed.kind} ${handed.to}`
    const { span, arguments: earlier } = this.handoffs.get(key) ?? { span: this.ownCall(call), arguments: [] }
    this.handoffs.set(key, { ...handed, span, arguments: [...new Set([...earlier, ...handed.arguments])] })
  }

  private observeAsk(call: ApiCall): CallResult | undefined {
    const request = readRequest(call, this.ownCall(call), this.effects.size)
    this.mayAskUnseen ||= handsOverAsking(call)
    if (!request) return undefined
    const key = [...call.stack, call.span].map(keyOf).join()
    const gate = this.gates.get(key) ?? { awaited: false, caught: false }
    this.gates.set(key, gate)
    if (request.omissions) noteOmissions(gate, request.omissions)
    // A loop asks at one place about one argument after another.
    const { order, shows } = this.requests.get(gate) ?? request
    this.requests.set(gate, { ...request, order, shows: [...new Set([...shows, ...request.shows])] })
    return { kind: "gate", gate }
  }

  private addEffect(call: ApiCall, action: Action): [key: string, effect: SeenEffect] {
    const span = this.ownCall(call)
    const known = [...this.requests.keys()]
    const gates = call.gates.map((list) => list.map((gate) => known.indexOf(gate)))
    const { capability, target, subcommand, path, spansProject } = action
    const key = [keyOf(span), call.name, capability, target, subcommand, path, gates.join(";")].join("\0")
    const effect = remember(this.effects, key, () => ({
      capability,
      target,
      subcommand,
      path,
      spansProject,
      downloaded: action.downloaded,
      ...(call.script && { inScript: basename(call.span.file) }),
      steeredBy: [],
      // A driver's methods have names such as `all` and `get`, which say little alone.
      api: (capability.startsWith("sql") ? call.spelling : undefined) ?? displayName(call),
      span,
      depth: call.stack.length,
      gates: call.gates,
    }))
    effect.steeredBy = [...new Set([...effect.steeredBy, ...action.steeredBy])]
    if (action.words) effect.written = [...new Set([...(effect.written ?? []), ...commandLinesOf(action.words)])]
    return [key, effect]
  }

  private addFlow(call: ApiCall, { action, part, ...verdict }: Verdict): void {
    const { hazard, guard, gates, stoppedBySchema } = verdict
    const [effectKey, effect] = this.addEffect(call, action)
    const key = [
      effectKey,
      part.argument,
      part.piece !== undefined,
      hazard.kind,
      guard?.name,
      gates.length,
      stoppedBySchema,
      call.script && keyOf(call.span),
    ].join()
    if (this.flows.has(key)) return
    this.flows.set(key, {
      ...verdict,
      effect,
      argument: part.argument,
      piece: part.piece,
      call: { span: call.span, api: call.name },
      script: call.script && { language: call.script.language, startedBy: displayName(call.script.start) },
      findExample: this.examples?.(call, part, { hazard, effect }),
      trace: [...part.trace(), { span: call.span, message: `It reaches \`${effect.api}\`` }],
    })
  }

  /** The last call in the tool's file. Where that file only re-exports the tool, it is the file of `execute`. */
  private ownCall({ stack, span }: ApiCall): Span {
    const calls = [...stack, span]
    const lastIn = (own?: string): Span | undefined => calls.findLast(({ file }) => file === own)
    return lastIn(this.file) ?? (this.isInHarness ? undefined : lastIn(calls[0]?.file)) ?? span
  }
}
