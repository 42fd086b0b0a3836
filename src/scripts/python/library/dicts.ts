import type { Site } from "../../../evaluate/domain/code.js"
import { anyItem } from "../../../evaluate/domain/items.js"
import { nullishOf, verdict } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { mapOptions } from "../../../evaluate/domain/union.js"
import {
  literal,
  MISSING,
  NULL,
  type ObjectValue,
  SOME_NUMBER,
  SOME_STRING,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { deepCopy } from "../../../evaluate/library/cloning.js"
import { mapMethod } from "../../../evaluate/library/objects.js"
import { callAt } from "../../../evaluate/machine.js"
import { entriesOf, type Entry, entryItems } from "../../../evaluate/runtime/iteration.js"
import { withoutNullish } from "../../../evaluate/runtime/members.js"
import { spreadInto } from "../../../evaluate/runtime/spreading.js"
import { setMember } from "../../../evaluate/runtime/stores.js"
import { forEachItem } from "../../../evaluate/runtime/walking.js"
import { amended } from "../../../util/quick.js"
import { specialMethod } from "../runtime/classes.js"
import { keyOfEntry } from "../runtime/iteration.js"
import {
  alternativesOf,
  attributesOf,
  classOf,
  isDict,
  isSequence,
  orNone,
  present,
  slotIn,
  tuple,
} from "../runtime/kinds.js"
import type { Arguments, Body, Method, Python, Table } from "../runtime/python.js"
import { deleteItem, entryIn, item, itemOfList, setItem } from "../runtime/subscripts.js"
import { contains } from "../runtime/tests.js"

/** `holder.get(key, fallback)`. */
export function entryOr(python: Python, holder: Value, key: Value, fallback: Value, site: Site): Value {
  const entry = entryIn(python, holder, key, site)
  const mayBeAbsent = (option: Value): boolean =>
    option.kind === "api" ||
    (option.kind === "unknown" && !option.type) ||
    (option.kind === "taint" && !option.known.defined)
  if (fallback === NULL) return orNone(entry)
  return python.machine.forEachOption(entry, (option) => {
    if (option === UNDEFINED || option === MISSING) return fallback
    return mayBeAbsent(option)
      ? python.machine.branch(
          nullishOf(option),
          () => fallback,
          () => refresh(option),
        )
      : option
  })
}

function merge(python: Python, target: Value, given: Value, site: Site): void {
  const { machine } = python
  machine.forEachOption(withoutNullish(given), (source) => {
    const inner = classOf(source) ? slotIn(source, "base") : undefined
    if (inner) merge(python, target, inner, site)
    else if (specialMethod(source, "keys"))
      forEachItem(machine, python.items(python.invokeMethod(source, "keys", [], site), site), site, (key) =>
        setItem(python, target, key, item(python, source, key, site), site),
      )
    else if (isSequence(source) || classOf(source))
      forEachItem(machine, python.items(source, site), site, (pair) => {
        const [key, value] = [0, 1].map((index) =>
          present(python, itemOfList(python.items(pair, site), literal(index), site)),
        )
        setItem(python, target, key ?? UNKNOWN, value ?? UNKNOWN, site)
      })
    else if (target.kind === "object")
      spreadInto(machine, target, source.kind === "object" ? attributesOf(source) : source, site)
    else for (const { key, value } of entriesOf(machine, source, site)) setMember(machine, target, key, value, site)
    return UNDEFINED
  })
}

const update: Method = (python, self, args) => {
  for (const source of [...args.values, ...(args.keywords ? [args.keywords] : [])]) merge(python, self, source, args)
  return NULL
}

export function newDict(python: Python, args: Arguments): ObjectValue {
  const dict = python.machine.object(args)
  update(python, dict, args)
  return dict
}

const listing =
  (pick: (entry: Entry, python: Python, site: Site) => Value): Method =>
  (python, self, args) =>
    python.machine.array(
      entryItems(python.machine, self, args, (entry) => pick(entry, python, args)),
      args,
    )

const pairs = listing((entry, python, site) => tuple(python, [keyOfEntry(entry), entry.value], site))

/** These also serve data that is tainted or not known, whose type only such a call tells. */
export const readingMethods = (): Table<Method> => ({
  get: (python, self, args) => entryOr(python, self, args.first, args.at(1, "default") ?? NULL, args),
  keys: listing(keyOfEntry),
  values: listing(({ value }) => value),
  items: pairs,
})

export const dictMethods = (): Table<Method> => ({
  ...readingMethods(),
  update,
  setdefault: (python, self, args) => {
    const value = entryOr(python, self, args.first, args.at(1) ?? NULL, args)
    setItem(python, self, args.first, value, args)
    return value
  },
  pop: (python, self, args) => {
    const fallback = args.at(1)
    const value = fallback ? entryOr(python, self, args.first, fallback, args) : item(python, self, args.first, args)
    deleteItem(python, self, args.first, args)
    return value
  },
  popitem: (python, self, args) => {
    const pair = anyItem(python.items(pairs(python, self, args), args))
    deleteItem(python, self, SOME_STRING, args)
    return present(python, pair)
  },
  most_common: pairs,
  "clear move_to_end": ({ machine }, self, args) =>
    self.kind === "object" ? mapMethod(machine, self, "clear", callAt(args, [])) : NULL,
  copy: (python, self, args) => (self.kind === "object" ? newDict(python, python.argumentsAt(args, [self])) : self),
  __getitem__: (python, self, args) => item(python, self, args.first, args),
  __setitem__: (python, self, args) => (setItem(python, self, args.first, args.at(1) ?? UNKNOWN, args), NULL),
  __contains__: (python, self, args) => verdict(contains(python, self, args.first, args)),
})

function shallowCopy(python: Python, value: Value, site: Site): Value {
  if (value.kind !== "object") return value.kind === "array" ? python.invokeMethod(value, "copy", [], site) : value
  const copy = newDict(python, python.argumentsAt(site, [attributesOf(value)]))
  return amended(copy, { prototype: value.prototype })
}

export const dictFunctions = (): Table<Body> => ({
  "builtins.dict collections.OrderedDict collections.UserDict types.MappingProxyType": newDict,
  "collections.ChainMap": (python, args) => newDict(python, args.with(args.values.toReversed())),
  "collections.defaultdict": (python, args) => {
    const dict = newDict(python, args.with(args.items.slice(1)))
    if (args.given(0)) python.setSlot(dict, "factory", args.first)
    return dict
  },
  "builtins.dict.fromkeys collections.OrderedDict.fromkeys collections.Counter": (python, args, [api]) => {
    const dict = python.machine.object(args)
    const isCounter = api?.kind === "api" && api.name.endsWith("Counter")
    if (isCounter) dict.others.current = SOME_NUMBER
    const value = isCounter ? SOME_NUMBER : (args.at(1) ?? NULL)
    const keys = args.given(0) ? python.items(args.first, args) : []
    forEachItem(python.machine, keys, args, (key) => setItem(python, dict, key, value, args))
    return dict
  },
  "types.SimpleNamespace argparse.Namespace": (python, args) => {
    const namespace = python.make("namespace", args)
    update(python, attributesOf(namespace), args)
    return namespace
  },
  "copy.copy": (python, args) => mapOptions(args.first, (value) => shallowCopy(python, value, args)),
  "copy.deepcopy": (python, args) =>
    mapOptions(args.first, (value) =>
      isDict(value) || value.kind === "array" ? keepInstances(python, value, args) : shallowCopy(python, value, args),
    ),
})

/** The evaluator's deep copy knows only plain data, so a container of instances is copied one level deep. */
function keepInstances(python: Python, container: Value, site: Site): Value {
  const parts = entriesOf(python.machine, container, site).flatMap(({ value }) => alternativesOf(value))
  return parts.some(classOf) ? shallowCopy(python, container, site) : deepCopy(python.machine, container, site, false)
}
