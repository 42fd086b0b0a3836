import { pace } from "../domain/steps.js"
import { isFinite } from "../domain/constraints.js"
import type { Scope } from "../domain/scope.js"
import {
  type ApiValue,
  type Call,
  type Closure,
  isCallable,
  type Literal,
  optionsOf,
  type Unknown,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { itemsTaken } from "./skipped-calls.js"
import { taintsIn } from "./to-text.js"

// A tree of calls is exponential in its depth. So a call is followed only while it could show something new.

const MAX_CALL_DEPTH = 150

/** How often calls of one kind are followed: usually, and once a run has grown long. */
const REPEATS = { usual: 8, hurried: 2 }
/** Factories are called many times at load, and each result matters. */
const REPEATS_AT_LOAD = 2000
const COSTLY_STEPS = { usual: 10_000, hurried: 2000 }
/** A function that costs this much is followed again only for an argument that it has not seen. */
const HUGE_STEPS = 20_000
const GUARD_STEPS = 300
const STEPS_FOR_QUOTING = 50_000
const PLAIN_CALLS = { usual: 48, hurried: 4 }

/** What a helper that asks for approval is given. On 2.x the plugin asks, about a session that the call names. */
const LEADS_TO_ASK = new Set([
  "opencode:context",
  "opencode:context.ask",
  "opencode:call",
  "opencode:call.sessionID",
  "opencode:plugin",
  "opencode:plugin.permission",
])

/** The model text that goes into a call, and its limits. */
function inputOf(closure: Closure, made: Call): string {
  const taints = taintsIn(itemsTaken(closure, made)).map(({ origin, known }) => {
    const flags = [known.contained, known.fixedHost, known.noParentSegment, known.singleQuotesEscaped, isFinite(known)]
    return `${origin.argument}:${known.alphabet ?? ""}:${flags.map(Number).join("")}`
  })
  return [...new Set(taints)].join()
}

/** The calls in the tool's own file that lead here, as each is a place for a finding. */
function routeTo({ task: { frames } }: Machine, made: Call): string {
  const entry = frames[0]?.closure?.scope.source
  const lastOwnCall = made.source === entry ? undefined : frames.findLast(({ caller }) => caller?.source === entry)
  return `${lastOwnCall?.caller?.node.pos ?? ""} ${frames[1]?.caller?.node.pos ?? ""}`
}

const isInFunction = (scope: Scope): boolean => scope.forVars().parent?.parent !== undefined

/** A call that can neither meet model text nor ask for approval. It matters for its result and its effects alone. */
function isPlain({ task }: Machine, closure: Closure, made: Call, self: Value | undefined): boolean {
  if (task.kind !== "run" || isInFunction(closure.scope)) return false
  const isActive = (value: Value): boolean =>
    isCallable(value) || (value.kind === "api" && LEADS_TO_ASK.has(value.name))
  return !made.args.some(isActive) && !taintsIn(self ? [self, ...made.items] : made.items).length
}

export const activeCalls = ({ task }: Machine, { node }: Closure): number =>
  task.frames.reduce((count, { closure }) => count + Number(closure?.node === node), 0)

export function isWorthFollowing(machine: Machine, closure: Closure, made: Call, self: Value | undefined): boolean {
  const { task } = machine
  const { frames } = task
  if (activeCalls(machine, closure) > 1) return false
  if (frames.length >= MAX_CALL_DEPTH) {
    machine.noteGap("depth", made, `Calls nest more than ${MAX_CALL_DEPTH} deep here, so the rest were not followed.`)
    return false
  }
  // A callback is called from a loop over a list, which is bounded by itself.
  if (closure.node.pos >= made.node.pos && closure.node.end <= made.node.end) return true
  const cost = task.costs.get(closure.node)
  const isCostly = cost !== undefined && cost.steps > COSTLY_STEPS[pace()]
  // Validators are short. What is long and does nothing of note is a parser or a formatter, and is
  // followed only a little further, as it may be what quotes the model's text.
  if (isCostly && !cost.isEventful && pace() === "hurried")
    return (
      taintsIn(made.items).length > 0 && task.count(closure.node, "with model text") * cost.steps <= STEPS_FOR_QUOTING
    )
  const atSite = task.count(made.node)
  if (task.kind !== "run")
    return atSite <= (cost?.isEventful === false && pace() === "hurried" ? PLAIN_CALLS.usual : REPEATS_AT_LOAD)
  const limit = isCostly ? 1 : REPEATS[pace()]
  if (!isCostly && atSite <= limit && task.count(closure.node) <= PLAIN_CALLS[pace()]) return true
  if (isPlain(machine, closure, made, self)) return false
  // Its caller has been followed, and skipping a guard would make that caller's sink look unguarded.
  if (cost && !cost.isEventful && cost.steps <= GUARD_STEPS) return true
  if (isCostly && pace() === "hurried") {
    const isNew = (input: string): boolean => task.count(closure.node, `with ${input}`) === 1
    if (cost.steps < HUGE_STEPS) return isNew(inputOf(closure, made))
    return taintsIn(made.items).filter(({ origin }) => isNew(origin.argument)).length > 0
  }
  return task.count(made.node, `${closure.node.pos} ${routeTo(machine, made)} ${inputOf(closure, made)}`) <= limit
}

const isImmutable = (value: Value): boolean =>
  optionsOf(value).every(({ value: option }) =>
    option.kind === "promise"
      ? !option.value || isImmutable(option.value)
      : option.kind !== "object" && option.kind !== "array",
  )

const approvalsSoFar = ({ approvals }: Machine): string => `${approvals.value.gates?.length ?? 0} `

const hasName = (value: Value): value is Literal | Unknown | ApiValue =>
  value.kind === "literal" || value.kind === "unknown" || value.kind === "api"

/** A key under which a call's result can be kept for the next call like it, if there is one. */
export function memoKey(machine: Machine, closure: Closure, made: Call, self: Value | undefined): string | undefined {
  if (self || !made.args.every(hasName) || !isPlain(machine, closure, made, self)) return undefined
  const names = made.args.map((value) => {
    if (value.kind === "literal") return JSON.stringify(value.value ?? null)
    return value.kind === "unknown" ? `?${value.api ?? ""}` : value.name
  })
  return `${approvalsSoFar(machine)}${closure.scope.source.fileName} ${closure.node.pos} ${names.join()}`
}

export function keepResult(machine: Machine, key: string, result: Value): void {
  // A call that asked has to ask again on the next path.
  const hasAsked = !key.startsWith(approvalsSoFar(machine))
  if (!hasAsked && !machine.state.isDead() && isImmutable(result) && !taintsIn([result]).length)
    machine.task.results.set(key, result)
}
