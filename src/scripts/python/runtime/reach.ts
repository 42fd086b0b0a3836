import type { Cell } from "../../../evaluate/domain/cell.js"
import { forEachReachable, taintsIn } from "../../../evaluate/domain/heap.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { budget } from "../../../evaluate/domain/steps.js"
import { type Call, type Closure, MISSING, type Value } from "../../../evaluate/domain/values.js"
import type { Reach } from "../../../evaluate/language/reach.js"
import { readVariable } from "../../../evaluate/language/variables.js"
import { STOPS_AT } from "../../../evaluate/limits.js"
import { changesContainer, constantNamed, isPureFunction, isPureMethod } from "../library/index.js"
import { signatureOf } from "../lowering/definitions.js"
import { type Outline, outlineOf, uses } from "../lowering/outline.js"
import { lineageOf } from "./classes.js"
import { apiNameOf, classOf, isClass, isData } from "./kinds.js"
import type { Python } from "./python.js"

// The evaluator over-approximates a costly call whose code can reach no sink. This is that proof for Python.

class Search {
  readonly values = new Set<Value>()
  readonly reached = new Set<Value>()
  readonly outlines = new Set<Outline>()
  readonly assigned = new Set<Cell<Value>>()
  /** The paths, such as `re.sub`, that name something of a package. */
  readonly foreignPaths = new Set<string>()
  /** The paths that name a function or a class of the project. */
  readonly ownPaths = new Set<string>()
  private readonly pending: Value[] = []

  constructor(private readonly python: Python) {}

  /** Follows values to their functions, and those to their variables, until nothing is new. */
  run(start: readonly Value[]): void {
    for (const value of start) this.add(value)
    while (this.pending.length) {
      forEachReachable(this.pending.splice(0), (value) => this.take(value), false)
      for (const value of [...this.reached]) this.addMethods(value)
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
    if (value.statics) this.add(value.statics)
    const outline = outlineOf(value.node)
    this.outlines.add(outline)
    for (const path of outline.paths) this.addPath(path, value)
    for (const name of outline.assigned) {
      const binding = value.scope.find(name)
      if (binding && "cell" in binding) this.assigned.add(binding.cell)
    }
  }

  /** Of a module, only the member that the code names counts. */
  private addPath(path: string, { scope }: Closure): void {
    const { python } = this
    const [variable = "", ...members] = path.split(".")
    if (variable.startsWith("$") || !scope.find(variable)) return
    let value = readVariable(python.machine, variable, scope)
    while (python.typeOf(value) === "module" && value.kind === "object" && members.length)
      value = refresh(value.properties.get(members.shift() ?? "")?.value ?? MISSING)
    const name = isData(value) ? undefined : apiNameOf(value)
    if (name) this.foreignPaths.add(path)
    else if (!members.length && (value.kind === "function" || isClass(value))) this.ownPaths.add(path)
    this.add(name ? python.api([name, ...members].join(".")) : value)
  }

  /** Of a class's methods, only those count that some code names, and those that Python calls by itself. */
  private addMethods(instance: Value): void {
    const type = classOf(instance)
    const isNamed = (name: string): boolean =>
      name.startsWith("__") ||
      [...this.outlines].some(({ attributes, paths }) => attributes.has(name) || paths.has("getattr"))
    for (const { properties } of type ? lineageOf(type) : [])
      for (const [name, cell] of properties) if (isNamed(name)) this.add(cell.value)
  }
}

/** These call what they are given, or take a `key` function. */
const CALLS_BACK =
  /^builtins\.(?:map|filter|sorted|min|max)$|^(?:functools|asyncio|anyio|trio|collections\.defaultdict|re\.sub)/

function mayCallApi(python: Python, { reached, outlines, foreignPaths, ownPaths }: Search): boolean {
  const values = [...reached]
  const apis = values.filter((value) => value.kind === "api").filter(({ module }) => module !== "?")
  const isHarmless = (name = ""): boolean => isPureFunction(name) || constantNamed(name) !== undefined
  // What a package has given back may be mere data, but a member of that may be a method which is kept for later.
  const callsValues =
    apis.some((api) => CALLS_BACK.test(apiNameOf(api) ?? "")) ||
    [...outlines].some(({ callees }) => [...callees].some((path) => !foreignPaths.has(path) && !ownPaths.has(path)))
  const mayBeCalled = (api: Value): boolean => !isData(api) || (callsValues && !apiNameOf(api)?.endsWith(")"))
  if (apis.some((api) => mayBeCalled(api) && !isHarmless(apiNameOf(api)))) return true
  if (values.some((value) => value.kind === "native" || python.typeOf(value) === "file")) return true
  const hasClient = apis.some((api) => isData(api) && !isHarmless(apiNameOf(api)))
  const isOwn = (name: string): boolean =>
    values.some((value) => {
      const type = classOf(value) ?? value
      return type.kind === "object" && lineageOf(type).some(({ properties }) => properties.has(name))
    })
  const called = [...outlines].flatMap(({ methods }) =>
    [...methods].filter(([, paths]) => [...paths].some((path) => !foreignPaths.has(path))).map(([name]) => name),
  )
  const read = [...outlines].flatMap(({ attributes }) => [...attributes])
  return (
    read.some((name) => isPureMethod(name) === false) ||
    called.some((name) => (isPureMethod(name) ? hasClient && name === "get" : hasClient || !isOwn(name)))
  )
}

/** Each of these may give model text that no variable holds, or reach a module's by a computed name. */
const FINDS_TEXT =
  /^(?:sys|os)$|^sys\.(?:argv|stdin|modules)|^(?:argparse|optparse|click|typer|fileinput|importlib)\b|^builtins\.(?:input|eval|exec|globals|__import__)$/

function mayMeetModelText(python: Python, { values, reached }: Search): boolean {
  const { system, process } = python
  const stores = [...system.properties].filter(([name]) => !name.startsWith("sys.")).map(([, cell]) => cell.value)
  return (
    [...reached].some((value) => FINDS_TEXT.test(apiNameOf(value) ?? "")) ||
    taintsIn([...values, ...stores, ...process.written.values()]).length > 0
  )
}

/** Until a script has used this share of its steps, every call that may have an effect is followed. */
const PATIENCE = 0.1

/**
 * What a call can reach, if that proves it to have no effect outside the script. In a script that has become costly, it
 * is enough that no model text is within its reach. Model text that later goes into what it has made is then a gap.
 */
export function reachIfPure(python: Python, closure: Closure, made: Call): Reach | undefined {
  const search = new Search(python)
  search.run([closure, ...made.args])
  const outlines = [...search.outlines]
  if (outlines.some((outline) => uses(outline, "import", "importFrom", "importAll"))) return undefined
  const isPure = !search.assigned.size && !mayCallApi(python, search)
  const isCostly = python.machine.task.startedWith - budget.left > STOPS_AT.stepsPerRun * PATIENCE
  if (!isPure && (!isCostly || mayMeetModelText(python, search))) return undefined
  const changesItems = outlines.some(
    (outline) =>
      uses(outline, "setItem", "setSlice", "deleteItem", "update") || [...outline.attributes].some(changesContainer),
  )
  return {
    values: [...search.values],
    assigned: [...search.assigned],
    changes: new Set([...outlines.flatMap(({ stored }) => [...stored]), ...(changesItems ? ["?", "add()"] : [])]),
    unresolved: isPure ? undefined : `\`${signatureOf(closure.node)?.name}\``,
  }
}
