import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import { isCallable, literal, NULL, UNKNOWN, type Value } from "../../../evaluate/domain/values.js"
import { staticsOf } from "../../../evaluate/runtime/properties.js"
import { spreadInto } from "../../../evaluate/runtime/spreading.js"
import { setEntry } from "../../../evaluate/runtime/stores.js"
import { flatMapItems, forEachItem } from "../../../evaluate/runtime/walking.js"
import { computedAttribute } from "../runtime/attributes.js"
import { entered } from "../runtime/contexts.js"
import { awaited, started } from "../runtime/coroutines.js"
import { attributesOf, isClass, slot } from "../runtime/kinds.js"
import type { Body, Table, TypeTables } from "../runtime/python.js"
import { item, itemOfList } from "../runtime/subscripts.js"
import { firstArgument, returns } from "./shared.js"

// The parts of functools, operator, contextlib and asyncio that hand values from one function to another.

const runPartial: Body = (python, args, [callee = UNKNOWN, list = UNKNOWN, earlier = NULL]) => {
  const keywords = python.make("keywords", args)
  const sources = [earlier, args.keywords].flatMap((each) => (each?.kind === "object" ? attributesOf(each) : []))
  python.invokeMethod(attributesOf(keywords), "update", sources, args)
  const items = [...python.items(list, args), ...args.items, ...(sources.length ? [keywords] : [])]
  return python.call(refresh(callee), python.argumentsOf(python.argumentsAt(args, items).call))
}

/** A wrapper takes over the attributes of the function inside it, which is where click keeps a command's options. */
const runWraps: Body = ({ machine }, args, [inner = UNKNOWN]) => {
  const wrapper = args.first
  if (wrapper.kind !== "function") return wrapper
  if (inner.kind === "function" && inner.statics) spreadInto(machine, staticsOf(machine, wrapper), inner.statics, args)
  setEntry(machine, staticsOf(machine, wrapper), literal("__wrapped__"), inner, args)
  return wrapper
}

/** A decorator that changes nothing of account, whether or not it is given settings first. */
export const transparent: Body = (python, args) =>
  args.values.length === 1 && (isCallable(args.first) || isClass(args.first) || python.typeOf(args.first))
    ? args.first
    : python.native(firstArgument)

const reduce: Body = (python, args) => {
  const { machine } = python
  const items = python.items(args.at(1) ?? UNKNOWN, args)
  const total = machine.state.cell(args.at(2) ?? itemOfList(items, literal(0), args))
  forEachItem(machine, items, args, (each) => {
    const next = python.invoke(args.first, [refresh(total.value), each], args)
    machine.state.write(total, args.at(2) ? next : anyOf([total.value, next]))
  })
  return refresh(total.value)
}

const getItem: Body = (python, args, [key = UNKNOWN]) => item(python, args.first, key, args)
const getAttribute: Body = (python, args, [name = UNKNOWN]) => computedAttribute(python, args.first, name, args)

/** `itemgetter(a, b)` gives a tuple. */
const runGetters: Body = (python, args, getters) => {
  const values = getters.map((getter) => python.call(getter, args))
  return values.length === 1 ? (values[0] as Value) : python.machine.array(values, args)
}

const getter =
  (read: Body): Body =>
  (python, args) =>
    python.native(runGetters, ...args.values.map((key) => python.native(read, key)))

const callFirst: Body = (python, args) => python.call(args.first, args.with(args.items.slice(1)))

/** Each coroutine starts before the first is awaited, so each may see what another writes. */
const gather: Body = (python, args) => {
  const { machine } = python
  const tasks = flatMapItems(machine, args.items, args, (each) => [started(python, each, args, false)])
  return machine.array(
    flatMapItems(machine, tasks, args, (task) => [awaited(python, task, args)]),
    args,
  )
}

/** Adds an implementation to a `singledispatch` function, any of which a call may then reach. */
const register: Body = (python, args, [dispatcher]) => {
  if (args.values.at(-1)?.kind !== "function") return python.native(register, dispatcher ?? UNKNOWN)
  const implementation = args.values.at(-1) as Value
  if (dispatcher?.kind === "object")
    python.setSlot(dispatcher, "functions", anyOf([slot(dispatcher, "functions"), implementation]))
  return implementation
}

export const functionalFunctions = (): Table<Body> => ({
  "functools.partial": (python, args) =>
    python.native(runPartial, args.first, python.machine.array(args.items.slice(1)), args.keywords ?? NULL),
  "functools.wraps": (python, args) => python.native(runWraps, args.first),
  "functools.update_wrapper": (python, args) => runWraps(python, args, [args.at(1) ?? UNKNOWN]),
  "functools.lru_cache functools.cache functools.total_ordering contextlib.contextmanager contextlib.asynccontextmanager":
    transparent,
  "functools.reduce": reduce,
  "functools.singledispatch": (python, args) => python.make("dispatcher", args, { functions: args.first }),
  "operator.itemgetter": getter(getItem),
  "operator.attrgetter": getter(getAttribute),
  "contextlib.closing contextlib.aclosing contextlib.nullcontext tqdm.tqdm tqdm.auto.tqdm rich.progress.track":
    firstArgument,
  "contextlib.suppress": (python, args) => python.make("suppress", args),
  "contextlib.ExitStack contextlib.AsyncExitStack": (python, args) => python.make("exit stack", args),
  "typing.cast": (_, args) => args.at(1) ?? UNKNOWN,
  "typing.NewType": (python) => python.native(firstArgument),
  "asyncio.run asyncio.get_event_loop().run_until_complete asyncio.new_event_loop().run_until_complete": (
    python,
    args,
  ) => awaited(python, args.first, args),
  "asyncio.create_task asyncio.ensure_future": (python, args) => started(python, args.first, args, false),
  "asyncio.wait_for asyncio.shield": firstArgument,
  "asyncio.gather": gather,
  "asyncio.to_thread": callFirst,
  "anyio.run trio.run": (python, args) => awaited(python, callFirst(python, args, []), args),
})

export const functionalTypes = (): TypeTables => ({
  dispatcher: {
    __call__: (python, dispatcher, args) => python.call(slot(dispatcher, "functions"), args),
    register: (python, dispatcher, args) => register(python, args, [dispatcher]),
  },
  "exit stack": {
    "enter_context enter_async_context": (python, _, args) => entered(python, args.first, args),
    "close aclose": returns(NULL),
  },
})
