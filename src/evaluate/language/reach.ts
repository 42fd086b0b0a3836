import { remember } from "../../util/remember.js"
import { Cell } from "../domain/cell.js"
import type { SyntaxNode } from "../domain/code.js"
import { forEachReachable } from "../domain/heap.js"
import {
  type ApiValue,
  type Call,
  type Closure,
  isCallable,
  type ObjectValue,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import { Machine } from "../machine.js"
import { apiMember } from "../runtime/api-names.js"
import { findProperty, symbolKey } from "../runtime/properties.js"
import { type Outline, outlineOf } from "./outline.js"
import { readVariable } from "./variables.js"

/** All that one call can get at: through its arguments, its receiver and the variables that its code mentions. */
export interface Reach {
  readonly values: readonly Value[]
  /** The variables outside the call that it may assign. */
  readonly assigned: readonly Cell<Value>[]
  /** As in an `Outline`, for all the functions that it may run. */
  readonly changes: ReadonlySet<string>
  /** Names the function, if what it gives back may hold code with an effect. */
  readonly unresolved?: string
}

/** Globals that do nothing outside the process. `eval`, `Function`, `fetch`, the timers and their like are not here. */
const PLAIN_GLOBAL =
  /^(?:undefined|NaN|Infinity|arguments|this|Object|Array|String|Number|Boolean|BigInt|Symbol|Math|JSON|Date|RegExp|Intl|Promise|(?:Weak)?(?:Map|Set)|\w*Error|URL(?:SearchParams)?|Buffer|Text(?:En|De)coder|Uint8Array|parse(?:Int|Float)|is(?:NaN|Finite)|(?:en|de)codeURI(?:Component)?|atob|btoa|structuredClone|console|process\.(?:env|cwd|platform|pid))$/

/** Modules that only compute, or that write to a log. */
const PLAIN_MODULE =
  /^(?:path|os|url|util|crypto|zod(?:\/.*)?|zod-to-json-schema|pino|winston|consola|debug|chalk|@opentelemetry\/api)$/

const BUILT_IN_METHODS = new Set(
  [String, Array, Map, Set, Object, Number, RegExp, Promise, Date].flatMap(({ prototype }) =>
    Object.getOwnPropertyNames(prototype),
  ),
)

/** Clients of databases and of HTTP have methods of these names too. */
const ALSO_OF_CLIENTS = new Set(["exec", "get", "delete", "set", "fill", "find", "search"])

/** The language calls these with no mention of their names. */
const isImplicit = (name: string): boolean => /^(?:toString|valueOf|toJSON|then|next)$|^\W/.test(name)

const isPlain = ({ name, module }: ApiValue): boolean =>
  module ? PLAIN_MODULE.test(module) : PLAIN_GLOBAL.test(/^(?:process\.)?\w*/.exec(name)?.[0] ?? "")

/** A package or a global that is within reach is there to be called. What a call of one gave back may be mere data. */
const isActing = (value: Value): boolean =>
  value.kind === "api" && value.module !== "?" && !value.host && !value.name.includes(")") && !isPlain(value)

/** The functions whose own variables have led to such an API, so that no search is made for them again. */
const actingFunctions = new WeakSet<SyntaxNode>()

class Search {
  readonly values = new Set<Value>()
  readonly assigned = new Set<Cell<Value>>()
  readonly outlines = new Set<Outline>()
  readonly methods = new Set<string>()
  readonly reached = new Set<Value>()
  private readonly opened = new Set<Value>()
  private readonly pending: Value[] = []

  constructor(private readonly machine: Machine) {}

  /** Follows values to their functions, and those to their variables, until nothing is new. */
  run(start: readonly Value[], endsSearch: (value: Value) => boolean): void {
    for (const value of start) this.add(value)
    while (this.pending.length && ![...this.values].some(endsSearch)) {
      forEachReachable(this.pending.splice(0), (value) => this.take(value), false)
      // A function that a package was given can run only through a call of a member, which is never plain.
      const hasIndirectCall = [...this.outlines].some((outline) => outline.hasIndirectCall)
      for (const value of [...this.reached]) {
        if (value.kind === "object") this.addInherited(value)
        else if (hasIndirectCall && !this.opened.has(value)) {
          this.opened.add(value)
          forEachReachable([value], (held) => isCallable(held) && this.add(held))
        }
      }
    }
  }

  private add(value: Value): void {
    if (!this.values.has(value)) this.pending.push(value)
    this.values.add(value)
  }

  private take(value: Value): void {
    if (this.reached.has(value)) return
    this.reached.add(value)
    if (value.kind !== "function") return
    for (const part of [value.statics, value.parent, value.asApi]) if (part) this.add(part)
    const outline = outlineOf(value.node)
    this.outlines.add(outline)
    for (const method of outline.methods) this.methods.add(method)
    for (const name of outline.free) this.addVariable(name, value, outline)
  }

  private addVariable(name: string, { scope }: Closure, outline: Outline): void {
    const [variable = name, member] = name.split(".")
    const binding = scope.find(variable)
    const whole = readVariable(this.machine, variable, scope)
    const value = member && whole.kind === "api" ? apiMember(this.machine, whole, member) : whole
    this.add(value)
    if (binding && "cell" in binding && outline.assigned.has(name)) this.assigned.add(binding.cell)
    if (value.kind !== "api" || !isPlain(value))
      for (const method of outline.methodsByName.get(name) ?? []) this.methods.add(method)
  }

  /** Of a class's methods, only those count that some code names. */
  private addInherited({ prototype }: ObjectValue): void {
    const isNamed = (name: string): boolean =>
      isImplicit(name) ||
      [...this.outlines].some(({ members, hasComputedMember }) => hasComputedMember || members.has(name))
    for (let holder = prototype; holder; holder = holder.prototype)
      for (const [name, cell] of holder.properties)
        if (name !== symbolKey("constructor") && isNamed(name)) this.add(cell.value)
  }
}

/** Whether some call in the code could be one of an API that is not plain. */
function mayCallApi({ values, reached, methods, outlines }: Search): boolean {
  const apis = [...reached].filter((value) => value.kind === "api").filter((api) => api.module !== "?" && !isPlain(api))
  if ([...values, ...apis].some(isActing)) return true
  if (apis.length && [...outlines].some(({ hasIndirectCall }) => hasIndirectCall)) return true
  const hasClient = apis.some(
    ({ name, module, host }) => !host && name.endsWith(")") && !/^(?:fs|child_process)\b/.test(module),
  )
  const isOwn = (name: string): boolean =>
    [...reached].some((value) => value.kind === "object" && findProperty(value, name))
  return [...methods].some((name) =>
    BUILT_IN_METHODS.has(name) ? hasClient && ALSO_OF_CLIENTS.has(name) : apis.length > 0 || !isOwn(name),
  )
}

/** Code that sets a plugin up may read and check its settings, which gives no tool any new power. */
const isActingInSetup = (value: Value): boolean =>
  isActing(value) && value.kind === "api" && !/^(?:fs|zod)\b/.test(value.module)

/**
 * What a call can reach, if that proves it to have no effect outside the process. Outside a run there is no taint, and
 * it is enough that the call makes no function, so that no entry point can come from it.
 */
export function reachIfPure(
  machine: Machine,
  closure: Closure,
  made: Call,
  self: Value | undefined,
): Reach | undefined {
  const isRun = machine.task.kind === "run"
  if (isRun && actingFunctions.has(closure.node)) return undefined
  const acts = isRun ? isActing : isActingInSetup
  const search = new Search(machine)
  search.run([closure], acts)
  if ([...search.values].some(acts)) return void actingFunctions.add(closure.node)
  search.run([...made.args, self ?? UNDEFINED], acts)
  const outlines = [...search.outlines]
  const makesFunction = outlines.some((outline) => outline.makesFunction)
  const mayAct = isRun ? mayActInRun(search, made, makesFunction) : makesFunction || [...search.values].some(acts)
  if (mayAct) return undefined
  return {
    values: [...search.values],
    assigned: [...search.assigned],
    changes: new Set(outlines.flatMap(({ changes }) => [...changes])),
  }
}

function mayActInRun(search: Search, { args }: Call, makesFunction: boolean): boolean {
  const callsHost = [...search.values].some(
    (value) => value.kind === "api" && value.host && !value.host.isData(value.name) && !args.includes(value),
  )
  // A function that outlives the call could assign those variables at any later time.
  const assignsLater = search.assigned.size > 0 && makesFunction
  return callsHost || assignsLater || [...search.outlines].some(({ isOpen }) => isOpen) || mayCallApi(search)
}

const makers = new WeakMap<Closure, boolean>()

/** Whether a call may make a function that outlives it, in its own code or in any that its variables lead to. */
export const mayMakeFunction = (machine: Machine, closure: Closure): boolean =>
  remember(makers, closure, () => {
    const search = new Search(machine)
    search.run([closure], () => false)
    return [...search.outlines].some(({ makesFunction }) => makesFunction)
  })
