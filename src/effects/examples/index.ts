import { charsOf } from "../../evaluate/charset.js"
import type { ApiCall, Evaluator, ToolEntry } from "../../evaluate/evaluator.js"
import type { ReplayRequest } from "../../evaluate/replay/request.js"
import type { Limits, ModelPart } from "../../evaluate/text.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Span } from "../../facts/source.js"
import type { Flow, Json, JsonObject } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import type { Reader } from "../scan.js"
import { hostAttacks, pathAttacks, urlPathAttacks } from "./addresses.js"
import { alternativesIn, holding, inside, type Place, stepsOf } from "./arguments.js"
import { arrivalsIn } from "./arrivals.js"
import type { Attack, Target } from "./attack.js"
import { commandAttacks } from "./commands.js"
import { folderOf } from "./folders.js"
import { codeAttacks, sqlAttacks } from "./languages.js"
import { watchFor } from "./trial.js"

// An example is found in two steps. The path condition at the sink suggests arguments, and a replay of the tool with
// those arguments has to confirm that the payload gets to the sink unchanged, at a place where it takes effect.

/** Steps of the evaluator. Past these a finding has no example, which is the same on every machine. */
const STEPS = { perReplay: 60_000, perFlow: 150_000, perProject: 600_000 }
const MOST_ATTACKS = 16
const MOST_ALTERNATIVES = 12

const ANY_TEXT = "\uFFFC"

const stepsLeft = new WeakMap<Evaluator, { steps: number }>()

/** Takes down what the path to a call has shown, and gives the search that starts from it. */
export type ExampleFinder = (
  call: ApiCall,
  part: ModelPart,
  flow: Pick<Target, "hazard" | "effect">,
) => Flow["findExample"]

export function exampleFinder(evaluator: Evaluator, entry: ToolEntry, settings: AnalysisSettings): ExampleFinder {
  return (call, { argument, limits, declared, base }, flow) => {
    // How a script reads its arguments is over-approximated, so a replay could confirm nothing there.
    if (call.script) return undefined
    const root = { schema: entry.schema, condition: call.condition() }
    const steps = stepsOf(argument)
    const { condition } = steps.reduce<Place>(inside, root)
    const checks = [...new Set([limits, declared, condition?.limits].flatMap((each) => each?.checks ?? []))]
    const constants = condition?.constants ?? []
    const target = { ...flow, api: call.name, sink: call.span, checks, constants, base }
    let found: { example: JsonObject | undefined } | undefined
    const search = (): JsonObject | undefined =>
      new Search({ evaluator, entry, settings }, target).run(root, steps, attacksOn(target, limits))
    return () => (found ??= { example: search() }).example
  }
}

function attacksOn(target: Target, { alphabet }: Limits): Attack[] {
  const { kind } = target.hazard
  const attacks =
    kind === "path"
      ? pathAttacks(target)
      : kind === "host"
        ? hostAttacks(target)
        : kind === "url-path"
          ? urlPathAttacks(target)
          : kind === "statement" || kind === "sql-text"
            ? sqlAttacks(target)
            : kind === "code"
              ? codeAttacks(target)
              : commandAttacks(target)
  const canArrive = ({ payload }: Attack): boolean => alphabet === undefined || !(charsOf(payload) & ~alphabet)
  return attacks.filter(canArrive).slice(0, MOST_ATTACKS)
}

class Search {
  private steps = STEPS.perFlow

  constructor(
    private readonly tool: { evaluator: Evaluator; entry: ToolEntry; settings: AnalysisSettings },
    private readonly target: Target & { readonly sink: Span },
  ) {}

  run(root: Place, steps: readonly string[], attacks: readonly Attack[]): JsonObject | undefined {
    const [first, ...others] = attacks
    const isOwn = root.condition?.members.has(steps[0] ?? "") === true
    if (!first || !isOwn) return undefined
    const sending = (sent: Json, changes: JsonObject): JsonObject => ({
      ...(holding(root, steps, sent) as JsonObject),
      ...changes,
    })
    const confirmed = (list: readonly Attack[], changes: JsonObject): JsonObject | undefined => {
      const attack = list.find((each) => this.arrives(sending(each.sent, changes), each))
      return attack && sending(attack.sent, changes)
    }
    // Most examples are the first guess. Otherwise the branch is settled first, so that the two choices do not multiply.
    const example = confirmed([first], {})
    if (example) return example
    if (this.isReached(sending(ANY_TEXT, {}))) return confirmed(others, {})
    const alternatives = alternativesIn(root, steps[0]).slice(0, MOST_ALTERNATIVES)
    const changes = alternatives.find((each) => this.isReached(sending(ANY_TEXT, each)))
    return changes && confirmed(attacks, changes)
  }

  private arrives(sent: JsonObject, attack: Attack): boolean {
    return this.replay({ sent, tracked: attack.payload }, (call, read) =>
      arrivalsIn(call, read, attack.payload).some((arrival) => attack.works(arrival)),
    )
  }

  private isReached(sent: JsonObject): boolean {
    return this.replay({ sent, tracked: ANY_TEXT, anyText: ANY_TEXT }, () => true)
  }

  private replay(
    request: Pick<ReplayRequest, "sent" | "tracked" | "anyText">,
    isWanted: (call: ApiCall, read: Reader) => boolean,
  ): boolean {
    const { evaluator, entry, settings } = this.tool
    const project = remember(stepsLeft, evaluator, () => ({ steps: STEPS.perProject }))
    const steps = Math.min(STEPS.perReplay, this.steps, project.steps)
    if (steps <= 0) return false
    let wasSeen = false
    const observer = watchFor(this.target, settings, (call, read) => (wasSeen = isWanted(call, read)))
    const spent = evaluator.replay(entry, { ...request, folderOf, steps }, observer)
    this.steps -= spent
    project.steps -= spent
    return wasSeen
  }
}
