import type { Site } from "../../../evaluate/domain/code.js"
import { nullishOf, truthOf } from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf, keepOptions } from "../../../evaluate/domain/union.js"
import {
  literal,
  NULL,
  type ObjectValue,
  SOME_STRING,
  stringOf,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { entryOf } from "../../../evaluate/runtime/members.js"
import { ownKeys } from "../../../evaluate/runtime/properties.js"
import { spreadInto } from "../../../evaluate/runtime/spreading.js"
import { setEntry } from "../../../evaluate/runtime/stores.js"
import { amended } from "../../../util/quick.js"
import { callSpecial, extendsApi, initialiseBase, lineageOf, memberIn, newClass } from "../runtime/classes.js"
import { argumentFor, evaluateThunk } from "../runtime/functions.js"
import { alternativesOf, attributesOf, classOf, isClass, slot, slotIn, tuple, valuesIn } from "../runtime/kinds.js"
import type { Arguments, Body, Python, Table } from "../runtime/python.js"
import { newDict } from "./dicts.js"
import { accepted, insist, returns } from "./shared.js"
import { convertedTo } from "./types.js"

// Classes whose instances a library fills in: dataclasses, named tuples, enums and pydantic's models.

const MODEL = /^(?:pydantic\w*|sqlmodel|msgspec)\./
const ENUM = /^enum\./
const CONTAINER = /^builtins\.(?:dict|list|set)$|^collections\.(?:OrderedDict|UserDict|deque)$/

/** Keeps the annotation of a name in a class's body, as a thunk. */
export const addField: Body = (python, args) => {
  const [type, name = UNKNOWN, annotation = UNKNOWN] = args.values as [ObjectValue, Value, Value]
  if (!slotIn(type, "fields")) python.setSlot(type, "fields", python.machine.array([]))
  python.invokeMethod(slot(type, "fields"), "append", [tuple(python, [name, annotation], args)], args)
  return NULL
}

function fieldsOf(type: ObjectValue): Map<string, Value | undefined> {
  const pairs = lineageOf(type)
    .toReversed()
    .flatMap((each) => valuesIn(slotIn(each, "fields")).map(valuesIn))
  return new Map(pairs.map(([name, annotation]) => [stringOf(name) ?? "", annotation]))
}

const newInstance = ({ machine }: Python, type: ObjectValue, site: Site): ObjectValue =>
  amended(machine.object(site), { prototype: type })

function makeMembers(python: Python, type: ObjectValue, site: Site): void {
  const { machine } = python
  const members = ownKeys(type).flatMap((name) => {
    const value = entryOf(machine, type, name, site)
    if (name.startsWith("_") || value.kind === "function" || python.typeOf(value)) return []
    const member = amended(machine.object(site, { name: literal(name), value }), { prototype: type })
    python.setSlot(member, "text", anyOf([python.text(value, site), SOME_STRING]))
    setEntry(machine, type, literal(name), member, site)
    return member
  })
  python.setSlot(type, "members", machine.array(members))
}

export const finishClass: Body = (python, args) => {
  const type = args.first as ObjectValue
  if (extendsApi(type, ENUM)) makeMembers(python, type, args)
  for (const name of ownKeys(type))
    callSpecial(python, entryOf(python.machine, type, name, args), "__set_name__", [type, literal(name)], args)
  const hook = memberIn(lineageOf(type).slice(1), "__init_subclass__")
  const keywords = slot(type, "keywords")
  if (hook)
    python.call(
      slotIn(hook, "function") ?? hook,
      python.argumentsOf(args.with(keywords === NULL ? [type] : [type, keywords]).call),
    )
  const metaclass = slotIn(type, "metaclass")
  if (metaclass?.kind === "object" && ["__new__", "__init__"].some((name) => memberIn(lineageOf(metaclass), name)))
    python.process.gap(args, "A metaclass of the project builds this class, which was not followed.")
  return type
}

function defaultOf(python: Python, declared: Value | undefined, site: Site): Value {
  if (python.typeOf(declared) !== "field") return declared ?? NULL
  const factory = slotIn(declared, "factory")
  return factory ? python.invoke(factory, [], site) : (slotIn(declared, "default") ?? NULL)
}

/** The functions that a model has marked with `field_validator(name)`. The name of a `model_validator` is empty. */
const validatorsOf = (python: Python, type: ObjectValue, name: string): Value[] =>
  lineageOf(type)
    .flatMap((each) => [...each.properties.values()].map((cell) => cell.value))
    .filter((member) => python.typeOf(member) === "validator")
    .filter((member) =>
      valuesIn(slot(member, "fields")).some((field) => [name, name && "*"].includes(stringOf(field) ?? "?")),
    )
    .map((member) => slot(member, "function"))

function validated(
  python: Python,
  type: ObjectValue,
  name: string,
  annotation: Value,
  given: Value,
  site: Site,
): Value {
  const pattern = slotIn(memberIn(lineageOf(type), name), "pattern")
  if (pattern) insist(python, truthOf(python.invoke(python.api("re.search"), [pattern, given], site)), site)
  return validatorsOf(python, type, name).reduce(
    (value, validator) => python.invoke(validator, [type, value, UNKNOWN], site),
    convertedTo(python, annotation, refresh(given), site),
  )
}

function fillFields(python: Python, instance: ObjectValue, type: ObjectValue, args: Arguments): void {
  const { machine } = python
  const isModel = extendsApi(type, MODEL)
  const values = [...fieldsOf(type)].map(([name, annotation], index) => {
    const declared = memberIn(lineageOf(type), name)
    const given = argumentFor(args, stringOf(slotIn(declared, "alias")) ?? name, index)
    const present = keepOptions(given, (option) => option !== UNDEFINED)
    const checked = (): Value =>
      isModel ? validated(python, type, name, evaluateThunk(python, annotation), present, args) : present
    const fallback = (): Value => defaultOf(python, declared, args)
    const mayLack = declared !== undefined && alternativesOf(given).includes(UNDEFINED)
    const value =
      given === UNDEFINED ? fallback() : mayLack ? machine.branch(nullishOf(given), fallback, checked) : checked()
    setEntry(machine, instance, literal(name), value, args)
    return value
  })
  if (extendsApi(type, /NamedTuple$|^builtins\.tuple$/)) python.setSlot(instance, "base", tuple(python, values, args))
  for (const validator of validatorsOf(python, type, "")) python.invoke(validator, [instance, instance], args)
  callSpecial(python, instance, "__post_init__ __attrs_post_init__ model_post_init", [], args)
}

const isRecord = (type: ObjectValue): boolean =>
  extendsApi(type, MODEL) || extendsApi(type, /NamedTuple$/) || lineageOf(type).some((each) => slotIn(each, "record"))

/** `Type(…)`. */
export function instantiate(python: Python, type: ObjectValue, args: Arguments): Value {
  const { machine } = python
  const members = valuesIn(slotIn(type, "members"))
  if (members.length) return (accepted(python, args.first, { chosen: true }), anyOf(members))
  if (extendsApi(type, /TypedDict$/)) return newDict(python, args)
  const lineage = lineageOf(type)
  const maker = memberIn(lineage, "__new__")
  const made = maker
    ? python.call(slotIn(maker, "function") ?? maker, args.with([type, ...args.items]))
    : newInstance(python, type, args)
  const owner = lineage.find((each) => slotIn(each, "record") ?? memberIn([each], "__init__"))
  const initialiser = owner && memberIn([owner], "__init__")
  return machine.forEachOption(made, (instance) => {
    if (instance.kind !== "object" || !classOf(instance)) return instance
    if (initialiser && extendsApi(type, CONTAINER)) initialiseBase(python, instance, python.argumentsAt(args, []))
    if (initialiser) python.call(initialiser, args.with([instance, ...args.items]))
    else if (isRecord(type)) fillFields(python, instance, type, args)
    else {
      // A class of an ORM takes its columns as keywords.
      if (args.keywords) spreadInto(machine, instance, attributesOf(args.keywords), args)
      initialiseBase(python, instance, args)
    }
    return instance
  })
}

/** Calls a class with a dictionary's entries as its keywords. */
function fromDict(python: Python, type: ObjectValue, sources: readonly Value[], site: Site): Value {
  const keywords = python.make("keywords", site)
  python.invokeMethod(attributesOf(keywords), "update", sources, site)
  return instantiate(python, type, python.argumentsOf(python.argumentsAt(site, [keywords]).call))
}

const asDict = (python: Python, record: Value, site: Site): Value =>
  python.machine.forEachOption(record, (each) =>
    each.kind === "object" ? newDict(python, python.argumentsAt(site, [attributesOf(each)])) : each,
  )

function changedCopy(python: Python, record: Value, changes: Value | undefined, site: Site): Value {
  const copy = python.invoke(python.api("copy.copy"), [record], site)
  for (const each of changes ? alternativesOf(copy) : [])
    if (each.kind === "object") python.invokeMethod(attributesOf(each), "update", [changes ?? NULL], site)
  return copy
}

const keywordsOf = ({ keywords }: Arguments): Value | undefined => keywords && attributesOf(keywords)

/** The methods that an instance has from pydantic or from a named tuple. */
export function callOnRecord(python: Python, record: ObjectValue, name: string, args: Arguments): Value | undefined {
  if (!isRecord(classOf(record) as ObjectValue)) return undefined
  if (/^(?:model_dump|dict|_asdict)$/.test(name)) return asDict(python, record, args)
  if (/^(?:model_dump_json|json)$/.test(name))
    return python.invoke(python.api("json.dumps"), [asDict(python, record, args)], args)
  if (name === "_replace") return changedCopy(python, record, keywordsOf(args), args)
  return /^(?:model_)?copy$/.test(name) ? changedCopy(python, record, args.keyword("update"), args) : undefined
}

export function callOnRecordClass(python: Python, type: ObjectValue, name: string, args: Arguments): Value | undefined {
  if (!isRecord(type)) return undefined
  if (/^(?:model_validate|parse_obj)$/.test(name)) return fromDict(python, type, [args.first], args)
  if (name === "_make") return instantiate(python, type, args.with(python.items(args.first, args)))
  const isFromJson = /^(?:model_validate_json|parse_raw)$/.test(name)
  return isFromJson
    ? fromDict(python, type, [python.invoke(python.api("json.loads"), [args.first], args)], args)
    : undefined
}

/** Serves both `@dataclass` and `@dataclass(frozen=True)`. */
const dataclass: Body = (python, args) => {
  if (!isClass(args.first)) return python.native(dataclass)
  python.setSlot(args.first as ObjectValue, "record", TRUE)
  return args.first
}

const namedTuple: Body = (python, args) => {
  const type = newClass(python, python.argumentsAt(args, [args.first, python.api("typing.NamedTuple")]), [])
  const given = args.at(1) ?? UNKNOWN
  const names = stringOf(given)?.match(/\w+/g)?.map(literal) ?? valuesIn(given).map((each) => valuesIn(each)[0] ?? each)
  for (const name of names) addField(python, python.argumentsAt(args, [type, name, UNKNOWN]), [])
  return type
}

const markValidator: Body = (python, args, [fields]) =>
  python.make("validator", args, { fields, function: slotIn(args.first, "function") ?? args.first })

export const recordFunctions = (): Table<Body> => ({
  "dataclasses.dataclass pydantic.dataclasses.dataclass attr.s attr.define attr.dataclass attrs.define attrs.frozen":
    dataclass,
  "dataclasses.field pydantic.Field sqlmodel.Field attrs.field attr.ib": (python, args) =>
    python.make("field", args, {
      default: args.at(0, "default"),
      factory: args.keyword("default_factory") ?? args.keyword("factory"),
      alias: args.keyword("alias"),
      pattern: args.keyword("pattern") ?? args.keyword("regex"),
    }),
  "pydantic.field_validator pydantic.validator": (python, args) =>
    python.native(markValidator, python.machine.array(args.items)),
  "pydantic.model_validator": (python) => python.native(markValidator, python.machine.array([literal("")])),
  "dataclasses.asdict attrs.asdict attr.asdict": (python, args) => asDict(python, args.first, args),
  "dataclasses.replace attrs.evolve copy.replace": (python, args) =>
    changedCopy(python, args.first, keywordsOf(args), args),
  "collections.namedtuple typing.NamedTuple": namedTuple,
  "enum.auto": returns(UNKNOWN),
})
