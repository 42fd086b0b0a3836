import { ts } from "ts-morph"
import { isFixed, itemAt, itemsAfter } from "../../../evaluate/domain/items.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  type Closure,
  literal,
  MISSING,
  NULL,
  type ObjectValue,
  type Scope,
  stringOf,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { declareFinal, readVariable } from "../../../evaluate/language/variables.js"
import { callAt } from "../../../evaluate/machine.js"
import { isGenerator } from "../../../evaluate/runtime/generators.js"
import { entryOf } from "../../../evaluate/runtime/members.js"
import { initProperty, isOpen, namedOf, ownKeys } from "../../../evaluate/runtime/properties.js"
import { spreadInto } from "../../../evaluate/runtime/spreading.js"
import { hasModifier } from "../../../evaluate/syntax.js"
import { defaultNamed, type Parameter, signatureOf } from "../lowering/definitions.js"
import { coroutine } from "./coroutines.js"
import { alternativesOf, classOf, isClass, orNone } from "./kinds.js"
import type { Arguments, Body, Python } from "./python.js"

/** Evaluates a thunk of the lowering in place. Parameters that get no value are its own variables. */
export function evaluateThunk({ machine }: Python, thunk: Value | undefined, ...values: Value[]): Value {
  if (thunk?.kind !== "function" || !ts.isArrowFunction(thunk.node)) return UNKNOWN
  const { parameters, body } = thunk.node
  const scope = parameters.length ? machine.scope(thunk.scope) : thunk.scope
  parameters.forEach(({ name }, index) =>
    scope.declare((name as ts.Identifier).text, { cell: machine.state.cell(values[index] ?? UNDEFINED) }),
  )
  return machine.evaluate(body as ts.Expression, scope)
}

/** Makes a function from its code and from pairs of a parameter's name and its default. */
export const define: Body = ({ machine }, { values: [code, ...defaults] }) => {
  const { node, scope: own } = code as Closure
  // The evaluator binds a function's name to the function itself, where Python looks it up and finds it decorated.
  const outer = own.parent as Scope
  const scope = defaults.length ? machine.scope(outer) : outer
  for (let index = 0; index < defaults.length; index += 2)
    declareFinal(machine, scope, defaultNamed(stringOf(defaults[index]) ?? ""), defaults[index + 1] as Value)
  return { kind: "function", node, scope }
}

export const defaultOf = ({ machine }: Python, { scope }: Closure, parameter: Parameter): Value | undefined =>
  parameter.hasDefault ? readVariable(machine, defaultNamed(parameter.name), scope) : undefined

const isFromPackage = (value: Value): boolean => value.kind === "api" && /\(#\d\)$/.test(value.name)

/** Fills in a default. A package that calls a function back may pass any of its parameters, or leave it out. */
export const parameter: Body = (_, { values: [given = UNDEFINED, fallback = UNDEFINED, first = UNDEFINED] }) =>
  mapOptions(given, (option) => {
    if (option !== UNDEFINED)
      return isFromPackage(option) && fallback !== UNDEFINED ? anyOf([option, fallback]) : option
    const passed = alternativesOf(first).filter(isFromPackage)
    return anyOf([...passed, fallback === UNDEFINED ? UNKNOWN : fallback])
  })

/** A package that calls a method back calls it on the object that it was given. */
export const receiver: Body = (_, { values: [first = UNDEFINED, self = UNDEFINED] }) =>
  classOf(self) && alternativesOf(first).some(isFromPackage) ? self : first

/** The dictionary that `**kwargs` gets. */
function otherKeywords(python: Python, args: Arguments, parameters: readonly Parameter[]): ObjectValue {
  const { machine } = python
  const rest = machine.object(args)
  if (!args.keywords) return rest
  if (isOpen(args.keywords)) spreadInto(machine, rest, args.keywords, args)
  const isTaken = (name: string): boolean =>
    parameters.some((each) => each.name === name && (each.kind === "positional" || each.kind === "keyword"))
  for (const name of ownKeys(args.keywords))
    initProperty(machine, rest, name, isTaken(name) ? MISSING : entryOf(machine, args.keywords, name, args))
  return rest
}

/** The value that a call gives to a parameter, which is undefined where the call may leave it out. */
export function argumentFor(args: Arguments, name: string, index: number | undefined): Value {
  const { items, keywords } = args
  if (index !== undefined && isFixed(items) && index < items.length) return refresh(items[index] as Value)
  const byName = args.keyword(name)
  const mayLack = byName && keywords && !keywords.properties.has(name)
  const byPlace = index === undefined || isFixed(items) ? [] : alternativesOf(refresh(itemAt(items, index)))
  if (!byName) return index === undefined ? UNDEFINED : refresh(itemAt(items, index))
  return anyOf([byName, ...byPlace.filter((each) => each !== UNDEFINED), ...(mayLack ? [UNDEFINED] : [])])
}

export function callFunction(python: Python, closure: Closure, args: Arguments): Value {
  const { machine } = python
  const signature = signatureOf(closure.node)
  if (!signature) return evaluateThunk(python, closure)
  const values = signature.parameters.map(({ name, kind }, index) => {
    if (kind === "rest") return machine.array(itemsAfter(args.items, index), args)
    if (kind === "keywords") return otherKeywords(python, args, signature.parameters)
    return argumentFor(args, name, kind === "positional" ? index : undefined)
  })
  const isAsync = hasModifier(closure.node, ts.SyntaxKind.AsyncKeyword) && !isYielding(closure)
  if (isAsync && !args.isAwaited) return coroutine(python, closure, values, args)
  const [first = NULL] = values
  const self = classOf(first) || isClass(first) ? first : undefined
  const result = machine.call(closure, callAt(args, values, { isAwaited: isAsync }), self)
  // As a context manager, such a generator may swallow an error of the block that it guards.
  if (signature.catches && isGenerator(result)) python.setSlot(namedOf(machine, result), "catches", TRUE)
  return orNone(result)
}

const isYielding = ({ node }: Closure): boolean => "asteriskToken" in node && node.asteriskToken !== undefined

const runBound: Body = (python, args, [callee = UNKNOWN, self = UNKNOWN]) =>
  python.call(callee, args.with([refresh(self), ...args.items]))

/** A function with its first argument filled in. */
export const boundTo = (python: Python, callee: Value, self: Value): Value => python.native(runBound, callee, self)

const runMethod: Body = (python, args, [self = UNKNOWN, name]) => python.callMethod(self, stringOf(name) ?? "", args)

/** A method of a built-in value that is kept for later, as in `map(", ".join, rows)`. */
export const methodOf = (python: Python, self: Value, name: string): Value =>
  python.native(runMethod, self, literal(name))
