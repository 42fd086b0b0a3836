import type { ts } from "ts-morph"
import type { Schema } from "../../facts/schema.js"
import { amended } from "../../util/quick.js"
import type { Cell } from "../domain/cell.js"
import type { SyntaxNode } from "../domain/code.js"
import { taintsIn } from "../domain/heap.js"
import { OutOfSteps } from "../domain/steps.js"
import { mapOptions } from "../domain/union.js"
import {
  type ApiValue,
  type Call,
  isCallable,
  isNullish,
  type Item,
  literal,
  optionsOf,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import { runnable } from "../library/patterns/run.js"
import { stringMethod } from "../library/strings.js"
import { callAt, type Machine } from "../machine.js"
import type { ExactOperations } from "../task.js"
import {
  FUNCTIONS,
  GIVES_OBJECT,
  GROWS,
  inFolder,
  OPERATORS,
  PARAMETER_METHODS,
  type Pure,
  TAKES_DATA,
  TESTS,
} from "./built-ins.js"
import { endReplay, type ReplayRequest } from "./request.js"
import { focused, Samples } from "./samples.js"
import { passes, passesAsList } from "./schemas.js"

const LONGEST_TEXT = 2000
const MOST_UNROLLED = 32
const MOST_COMBINATIONS = 32

const holdsTaint = (values: readonly Value[]): boolean => taintsIn(values).length > 0

/**
 * Computes an operation for real where all its operands are known, and leaves it to the evaluator otherwise. What the
 * evaluator makes of a sample is tainted and has no sample. A test of such a value cannot be decided, and ends the replay.
 */
export class Operations implements ExactOperations {
  readonly samples: Samples

  constructor(
    private readonly machine: Machine,
    private readonly request: ReplayRequest,
  ) {
    this.samples = new Samples(machine, request)
  }

  method(receiver: Value, name: string, made: Call): Value | undefined {
    const { args, items } = made
    if (isNullish(receiver)) return this.fail()
    const call = (self: string | RegExp, ...rest: unknown[]): unknown => {
      if (GROWS.has(name) && Number(rest[0]) > LONGEST_TEXT) endReplay()
      const result: unknown = Reflect.apply(Reflect.get(Object(self) as object, name) as Pure, self, rest)
      return name === "matchAll" ? [...(result as Iterable<unknown>)] : result
    }
    // A global regex goes on from its last match, which is not kept here.
    const keepsPlace = receiver.kind === "regex" && name === "exec" && /[gy]/.test(receiver.flags)
    // A string where a regex is expected would be compiled, and nothing has vetted it.
    const compiles = /^(?:match|matchAll|search)$/.test(name) && args[0]?.kind !== "regex"
    const isPlain = !keepsPlace && !compiles && items.length === args.length && !items.some(isSegment)
    const operands = [receiver, ...args].map(focused)
    const result = isPlain ? this.compute(call, operands) : undefined
    if (!TESTS.has(name)) return result ?? this.withCallback(operands[0] as Value, name, made)
    // Where two samples disagree, the code behind the test would go on with both.
    const isSplit = result?.kind === "union" && operands.some((each) => each.kind === "union" && holdsTaint([each]))
    return this.decided(isSplit ? undefined : result, operands)
  }

  operator(operator: ts.SyntaxKind, a: Value, b: Value): Value | undefined {
    const apply = OPERATORS[operator]
    return apply && this.compute(apply, [a, b])
  }

  /** A character of a string, or its length. */
  member(text: Value, key: Value): Value | undefined {
    const name = key.kind === "literal" ? String(key.value) : ""
    if (name !== "length" && !/^\d+$/.test(name)) return undefined
    const read = (value: unknown): unknown => Reflect.get(Object(value) as object, name)
    return this.decided(this.compute(read, [focused(text)]), name === "length" ? [text] : [])
  }

  characters(text: Value): readonly Item[] | undefined {
    const exact = this.samples.exact(focused(text))?.value
    return typeof exact === "string" ? Array.from(exact, literal) : undefined
  }

  api(api: ApiValue, made: Call): Value | undefined {
    const { machine, samples } = this
    if (samples.isContradicted()) return this.fail()
    if (made.items.some(isSegment)) return undefined
    const folder = this.request.folderOf("process.cwd()") ?? "/"
    const pure = FUNCTIONS.get(api.name) ?? inFolder(api.name, folder)
    const result = pure && this.compute(pure, made.args.map(focused), TAKES_DATA.has(api.name))
    const builtIn = GIVES_OBJECT.get(api.name)
    if (result) return builtIn ? amended(machine.object(made, { href: result }), { builtIn }) : result
    // The payload may have been taken apart into constants, and put together again.
    const args = made.args.map((value) => samples.retainted(value))
    return args.some((value, index) => value !== made.args[index])
      ? machine.call(api, callAt(made, args, made))
      : undefined
  }

  urlPart(href: Value, name: string): Value | undefined {
    const read = (address: string): unknown => Reflect.get(new URL(address), name)
    return typeof Reflect.get(new URL("x:"), name) === "string" ? this.compute(read, [href]) : undefined
  }

  /** A method of search parameters, which keep their text in `href`. */
  parameters(href: Cell<Value>, name: string, { args }: Call): Value | undefined {
    const method = PARAMETER_METHODS.get(name)
    const result = method && this.compute(method, [href.value, ...args].map(focused))
    if (!result || name === "get" || name === "has") return result
    this.machine.state.write(href, result)
    return UNDEFINED
  }

  unrolls(node: SyntaxNode): boolean {
    return this.machine.task.count(node, "unrolled") <= MOST_UNROLLED
  }

  validate(schema: Schema, value: Value): void {
    const exact = this.samples.exact(focused(value))
    const matches = (regex: { pattern: string; flags: string }, text: string): boolean =>
      runnable(this.machine, { kind: "regex", ...regex }, text)?.test(text) ?? endReplay()
    if (exact ? !passes(schema, exact.value, matches) : !this.mayPass(schema, value)) this.fail()
  }

  /** The evaluator calls a replacer once for each match in a constant. */
  private withCallback(receiver: Value, name: string, made: Call): Value | undefined {
    const text = name.startsWith("replace") && isCallable(made.args[1]) ? this.samples.exact(receiver) : undefined
    const result = text && stringMethod(name)?.(this.machine, literal(text.value), made)
    return result && this.samples.retainted(result)
  }

  private mayPass(schema: Schema, value: Value): boolean {
    if (value.kind === "array") return passesAsList(schema, value.items.value.length) && schema.type !== "string"
    if (value.kind === "object") return !/^(?:string|number|boolean|enum|array)$/.test(schema.type)
    this.decided(undefined, [value])
    return true
  }

  /** The real code throws here. A `catch` is analysed in any case. */
  private fail(): Value {
    this.machine.task.events++
    this.machine.state.dead = true
    return UNDEFINED
  }

  private decided(result: Value | undefined, tested: readonly Value[]): Value | undefined {
    return !result && this.request.anyText === undefined && holdsTaint(tested) ? endReplay() : result
  }

  /** Undefined unless every alternative of every operand is known. */
  private compute(pure: Pure, operands: readonly Value[], takesData = false): Value | undefined {
    const { samples } = this
    const choices = operands.map((operand) => optionsOf(operand).map(({ value }) => value))
    if (choices.reduce((count, { length }) => count * length, 1) > MOST_COMBINATIONS) return undefined
    const exact = new Map(
      choices.flat().map((value) => [value, takesData ? samples.data(value) : samples.exact(value)]),
    )
    const texts = [...exact.values()].map((each) => (typeof each?.value === "string" ? each.value : ""))
    const longest = texts.reduce((a, b) => (b.length > a.length ? b : a), "")
    if (longest.length > LONGEST_TEXT) return undefined
    const concrete = new Map<Value, unknown>()
    for (const [value, known] of exact) {
      const regex = value.kind === "regex" ? runnable(this.machine, value, longest) : undefined
      if (!known && !regex) return undefined
      concrete.set(value, regex ?? known?.value)
    }
    // This keeps a summary of the running call from serving another task.
    this.machine.task.events++
    let succeeds = false as boolean
    const from = (chosen: readonly unknown[]): Value => {
      const next = operands[chosen.length]
      if (next) return mapOptions(next, (option) => from([...chosen, concrete.get(option)]))
      const outcome = outcomeOf(pure, chosen)
      succeeds ||= outcome !== undefined
      return outcome ? this.samples.valueOf(outcome.result) : UNDEFINED
    }
    const result = from([])
    return succeeds ? result : this.fail()
  }
}

const isSegment = ({ kind }: Item): boolean => kind === "segment"

/** Undefined where the built-in throws, as `new URL` does for text that is no address. */
function outcomeOf(pure: Pure, operands: readonly unknown[]): { result: unknown } | undefined {
  for (const operand of operands) if (operand instanceof RegExp) operand.lastIndex = 0
  try {
    return { result: pure(...(operands as never[])) }
  } catch (error) {
    if (error instanceof OutOfSteps) throw error
    return undefined
  }
}
