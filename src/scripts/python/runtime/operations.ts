import type { ts } from "ts-morph"
import { concat } from "../../../evaluate/domain/concat.js"
import { newFact } from "../../../evaluate/domain/constraints.js"
import { thinnedOut } from "../../../evaluate/domain/items.js"
import { asOneChoice, verdict } from "../../../evaluate/domain/outcomes.js"
import {
  NULL,
  type ObjectValue,
  Scope,
  SOME_BOOLEAN,
  stringOf,
  TRUE,
  UNDEFINED,
  type Value,
} from "../../../evaluate/domain/values.js"
import { traced } from "../../../evaluate/runtime/traces.js"
import { addField, finishClass } from "../library/records.js"
import { hasShape } from "../library/types.js"
import { type Operation, variableOf } from "../lowering/nodes.js"
import { setAttribute } from "./attributes.js"
import { decorate } from "./calls.js"
import { newClass } from "./classes.js"
import { entered, exit, swallows } from "./contexts.js"
import { awaited } from "./coroutines.js"
import { define, evaluateThunk, parameter, receiver } from "./functions.js"
import { comprehend, iterate, unpack } from "./iteration.js"
import { apiNameOf, attributesOf, isClass, newSet, tuple } from "./kinds.js"
import { importAll, importFrom, importNamed } from "./modules.js"
import { binary, compare, unary, update } from "./operators.js"
import type { Arguments, Body, Python } from "./python.js"
import { changeItems, deleteItem, item, setItem, slice } from "./subscripts.js"
import { and, or, truth } from "./tests.js"
import { formatted } from "./texts.js"

const operand = ({ values }: Arguments, index: number): Value => values[index] ?? UNDEFINED
const word = (args: Arguments, index: number): string => stringOf(operand(args, index)) ?? ""

/** An operation that is done for its effect. */
const step =
  (run: (python: Python, args: Arguments) => void): Body =>
  (python, args) => (run(python, args), NULL)

/** An operation whose operands are an operator and its two sides. */
const infix =
  (run: typeof binary): Body =>
  (python, args) =>
    run(python, word(args, 0), operand(args, 1), operand(args, 2), args)

/** Fills a new object from pairs of a key and a value, where an undefined key stands for `**`. */
function filled(python: Python, object: ObjectValue, args: Arguments): ObjectValue {
  const { values } = args
  const target = attributesOf(object)
  for (let index = 0; index < values.length; index += 2) {
    const [key = UNDEFINED, value = UNDEFINED] = values.slice(index, index + 2)
    if (key === UNDEFINED) python.invokeMethod(target, "update", [value], args)
    else setItem(python, target, key, value === UNDEFINED ? NULL : value, args)
  }
  return object
}

const format: Body = (python, args) =>
  concat(
    ...args.values.flatMap((value, index) => (index % 2 ? [] : formatted(python, value, word(args, index + 1), args))),
  )

const OPERATIONS: Record<Operation, Body> = {
  let: (python, args) => evaluateThunk(python, operand(args, 1), operand(args, 0)),
  named: (_, args) => traced(asOneChoice(operand(args, 1)), args, () => `It goes into \`${word(args, 0)}\``),
  truth: (python, args) => verdict(truth(python, operand(args, 0), args)),
  and,
  or,
  unary: (_, args) => unary(word(args, 0), operand(args, 1)),
  binary: infix(binary),
  update: infix(update),
  compare: infix((...operands) => verdict(compare(...operands))),
  format,
  tuple: (python, args) => tuple(python, args.items, args),
  set: (python, args) => newSet(python, args.items, args),
  dict: (python, args) => filled(python, python.machine.object(args), args),
  keywords: (python, args) => filled(python, python.make("keywords", args), args),
  comprehend,
  iterate,
  unpack,
  attribute: (python, args) => python.attribute(operand(args, 0), word(args, 1), args),
  setAttribute: step((python, args) =>
    setAttribute(python, operand(args, 0), operand(args, 1), operand(args, 2), args),
  ),
  item: (python, args) => item(python, operand(args, 0), operand(args, 1), args),
  slice: (python, args) => slice(python, operand(args, 0), args.values.slice(1), args),
  setItem: step((python, args) => setItem(python, operand(args, 0), operand(args, 1), operand(args, 2), args)),
  setSlice: step((python, args) => {
    const added = python.items(operand(args, 1), args)
    changeItems(python, operand(args, 0), (items) => thinnedOut([...added, ...items, ...added]))
  }),
  deleteItem: step((python, args) => deleteItem(python, operand(args, 0), operand(args, 1), args)),
  call: (python, args) => python.call(operand(args, 0), args.with(args.items.slice(1))),
  callMethod: (python, args) => python.callMethod(operand(args, 0), word(args, 1), args.with(args.items.slice(2))),
  await: (python, args) => awaited(python, args.first, args),
  define,
  parameter,
  receiver,
  decorate,
  newClass,
  field: addField,
  finishClass,
  super: (python, args) => python.make("super", args, { class: operand(args, 0), self: operand(args, 1) }),
  raise: (python, args) => (isClass(args.first) ? python.invoke(args.first, [], args) : args.first),
  // Any step of a `try` may raise any error, so only a clause that takes them all is sure to match.
  catches: (_, { first }) => (/^builtins\.(?:Base)?Exception$/.test(apiNameOf(first) ?? "") ? TRUE : SOME_BOOLEAN),
  enter: (python, args) => entered(python, args.first, args),
  swallows,
  exit,
  import: importNamed,
  importFrom,
  importAll,
  hasShape,
}

/** Gives the scope around a module, which holds the operations. */
export function operationsFor(python: Python): (source: ts.SourceFile) => Scope {
  // The evaluator keeps a summary to its own task once the call has read a tainted fact. Every operation reads this
  // one, as a summary holds the objects of one running script and must not serve another.
  const mark = newFact()
  const links = Object.entries(OPERATIONS).map(([name, body]) => {
    const native = python.native(body)
    return [variableOf(name as Operation), { read: (): Value => (mark.touch(), native) }] as const
  })
  return (source) => {
    const scope = Object.assign(new Scope(source, python.owner.born), { made: python.owner.made })
    for (const [name, link] of links) scope.declare(name, link)
    return scope
  }
}
