import { WORD_CHARS, charsOf } from "../../../evaluate/charset.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { lengthOf } from "../../../evaluate/domain/items.js"
import { decided, everyOption, judge, MAYBE, verdict } from "../../../evaluate/domain/outcomes.js"
import { hasTaint, taintsInText } from "../../../evaluate/domain/text-taints.js"
import { anyOf, keepOptions, mapOptions } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  EMPTY_STRING,
  isCallable,
  literal,
  NULL,
  POSITIVE,
  SOME_BOOLEAN,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { characterCode, fromCharacterCodes } from "../../../evaluate/library/text/codecs.js"
import { getMember } from "../../../evaluate/runtime/members.js"
import { computedCode, numberFrom } from "../../../evaluate/runtime/operators.js"
import { initProperty } from "../../../evaluate/runtime/properties.js"
import { setEntry } from "../../../evaluate/runtime/stores.js"
import { amended } from "../../../util/quick.js"
import { computedAttribute, mayLack, setAttribute } from "../runtime/attributes.js"
import { callSpecial } from "../runtime/classes.js"
import { attributesOf, classOf, isClass, isDict, isSequence, isText, slot, slotIn, tuple } from "../runtime/kinds.js"
import { modulesOf } from "../runtime/modules.js"
import type { Arguments, Body, Python, Table, TypeTables } from "../runtime/python.js"
import { truth } from "../runtime/tests.js"
import { formatted, representationOf } from "../runtime/texts.js"
import { accepted, returns, textAt } from "./shared.js"
import { recoded } from "./strings.js"
import { isInstance } from "./types.js"

function lengthIn(python: Python, value: Value, args: Arguments): Value {
  if (isText(value)) return getMember(python.machine, value, "length", args)
  if (!isSequence(value) && !isDict(value)) return callSpecial(python, value, "__len__", [], args) ?? SOME_NUMBER
  const length = lengthOf(python.items(value, args))
  // A set may hold an item twice here.
  return value.kind === "array" && value.isSet && Number(constantOf(length)) > 1 ? POSITIVE : length
}

/** `int(text)` raises an error unless the text is a number, so the text itself is harmless afterwards. */
const toNumber =
  (round: (number: number) => number): Body =>
  (python, args) => {
    const base = args.at(1, "base")
    // `int(digits, 16)` reads a character code as often as a count.
    if (base && constantOf(base) !== 10) return computedCode(taintsInText(textAt(python, args))) ?? SOME_NUMBER
    const value = args.at(0) ?? literal(0)
    const computed = everyOption(value, isText)
      ? undefined
      : numberFrom([keepOptions(value, (each) => each.kind === "taint" && each.known.type === "number")])
    accepted(python, keepOptions(value, isText), { chosen: true })
    const number = value.kind === "literal" && value.value !== "" ? round(Number(value.value)) : NaN
    return Number.isFinite(number) ? literal(number) : computed && isCode(value) ? computed : SOME_NUMBER
  }

const isCode = (value: Value): boolean => taintsInText(value).some(({ origin }) => origin.derivation?.encoding)

const getAttribute: Body = (python, args) => {
  const [holder, key = UNKNOWN, fallback] = [args.first, args.at(1), args.at(2)]
  const found = computedAttribute(python, holder, key, args)
  const name = stringOf(key)
  const present = keepOptions(found, (option) => option !== UNDEFINED)
  if (!fallback || (name !== undefined && !mayLack(python, holder, name, args))) return present
  return present === UNDEFINED || (present === UNKNOWN && python.typeOf(holder) === "namespace")
    ? fallback
    : anyOf([present, fallback])
}

const toBytes: Body = (python, args) =>
  mapOptions(args.at(0) ?? EMPTY_STRING, (value) =>
    isSequence(value)
      ? fromCharacterCodes(python.items(value, args))
      : hasTaint(value) || isText(value)
        ? value
        : SOME_STRING,
  )

export const newException: Body = (python, args) => {
  const text = args.values.length > 1 ? tuple(python, args.items, args) : (args.at(0) ?? EMPTY_STRING)
  const error = python.make("exception", args, { text })
  initProperty(python.machine, error, "args", tuple(python, args.items, args))
  return error
}

const wrapper =
  (type: "staticmethod" | "classmethod"): Body =>
  (python, args) =>
    python.make(type, args, { function: args.first })

/** Only a text of this form gets past the call, and the result spells the same. */
const parses =
  (punctuation: string): Body =>
  (python, args) =>
    accepted(python, textAt(python, args), {
      alphabet: WORD_CHARS | charsOf(punctuation),
      noParentSegment: true,
      first: WORD_CHARS | charsOf(":"),
    })

export const builtInFunctions = (): Table<Body> => ({
  "builtins.str": (python, args) => recoded(textAt(python, args, 0, "object"), args.at(1, "encoding")),
  "builtins.bytes builtins.bytearray builtins.memoryview": toBytes,
  "builtins.repr builtins.ascii pprint.pformat": (python, args) => representationOf(python, args.first, args),
  "builtins.format": (python, args) => formatted(python, args.first, `:${stringOf(args.at(1)) ?? ""}`, args),
  "builtins.int": toNumber(Math.trunc),
  "builtins.float decimal.Decimal": toNumber(Number),
  "builtins.bool": (python, args) => verdict(truth(python, args.first, args)),
  "builtins.len": (python, args) => python.machine.forEachOption(args.first, (value) => lengthIn(python, value, args)),
  "builtins.ord": (python, args) =>
    stringOf(args.first) ? literal(stringOf(args.first)?.codePointAt(0)) : characterCode(textAt(python, args)),
  "builtins.chr": (_, args) => {
    const code = constantOf(args.first)
    return typeof code === "number" ? literal(String.fromCharCode(code)) : fromCharacterCodes(args.items)
  },
  "builtins.abs builtins.round builtins.pow builtins.hash builtins.id builtins.complex": (_, args) =>
    isCode(args.first) ? args.first : SOME_NUMBER,
  "builtins.divmod": (python, args) => tuple(python, [SOME_NUMBER, SOME_NUMBER], args),
  "builtins.hex builtins.oct builtins.bin": returns(SOME_STRING),
  "builtins.isinstance": (python, args) => verdict(isInstance(python, args.first, args.at(1) ?? UNKNOWN, args)),
  "builtins.issubclass": returns(SOME_BOOLEAN),
  "builtins.callable": (_, args) =>
    verdict(
      judge(args.first, (value) =>
        isCallable(value) || value.kind === "literal" || isText(value) ? decided(isCallable(value)) : MAYBE,
      ),
    ),
  "builtins.type": (_, args) => mapOptions(args.first, (value) => classOf(value) ?? UNKNOWN),
  "builtins.object": (python, args) => python.make("namespace", args),
  "builtins.object.__new__": (python, args) =>
    mapOptions(args.first, (type) =>
      type.kind === "object" && isClass(type) ? amended(python.machine.object(args), { prototype: type }) : UNKNOWN,
    ),
  "builtins.object.__setattr__": (python, args) =>
    python.machine.forEachOption(args.first, (holder) => {
      if (holder.kind === "object") setEntry(python.machine, holder, args.at(1) ?? UNKNOWN, args.at(2) ?? UNKNOWN, args)
      return NULL
    }),
  "builtins.getattr builtins.object.__getattribute__": getAttribute,
  "builtins.hasattr": (python, args) => {
    const name = stringOf(args.at(1))
    return name !== undefined && !mayLack(python, args.first, name, args) ? TRUE : SOME_BOOLEAN
  },
  "builtins.setattr": (python, args) => (
    setAttribute(python, args.first, args.at(1) ?? UNKNOWN, args.at(2) ?? UNKNOWN, args),
    NULL
  ),
  "builtins.delattr builtins.breakpoint builtins.help": returns(NULL),
  "builtins.dir builtins.slice": returns(UNKNOWN),
  "builtins.vars builtins.globals builtins.locals": (python, args) =>
    mapOptions(args.at(0) ?? modulesOf(python).around(args)?.namespace ?? UNKNOWN, (holder) =>
      holder.kind === "object" ? attributesOf(holder) : holder,
    ),
  "builtins.super": (python, args) => python.make("super", args, { class: args.first, self: args.at(1) }),
  "builtins.property functools.cached_property": (python, args) =>
    python.make("property", args, { getter: args.at(0, "fget"), setter: args.at(1, "fset") }),
  "builtins.staticmethod": wrapper("staticmethod"),
  "builtins.classmethod": wrapper("classmethod"),
  "builtins.print": (python, args) => {
    const file = args.keyword("file")
    const text = (): Value => concat(...args.values.flatMap((value) => [python.text(value, args), " "]))
    if (file && (python.typeOf(file) === "file" || classOf(file))) python.invokeMethod(file, "write", [text()], args)
    return NULL
  },
  "uuid.UUID": parses("-{}:"),
  "ipaddress.ip_address ipaddress.IPv4Address": (python, args) => {
    const address = parses(".:")(python, args, [])
    return taintThrough([address], "address") ?? UNKNOWN
  },
  "datetime.datetime.strptime datetime.datetime.fromisoformat datetime.date.fromisoformat time.strptime": (
    python,
    args,
  ) => {
    parses("-+.:, /")(python, args, [])
    return UNKNOWN
  },
})

export const builtInTypes = (): TypeTables => ({
  property: {
    setter: (python, property, args) =>
      python.make("property", args, { getter: slotIn(property, "getter"), setter: args.first }),
    getter: (python, property, args) =>
      python.make("property", args, { getter: args.first, setter: slotIn(property, "setter") }),
    deleter: (_, property) => property,
  },
  staticmethod: { __call__: (python, method, args) => python.call(slot(method, "function"), args) },
  exception: { "with_traceback add_note": (_, error) => error },
  annotation: { __call__: (python, annotation, args) => python.call(slot(annotation, "origin"), args) },
})
