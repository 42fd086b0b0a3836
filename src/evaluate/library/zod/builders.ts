import { mayConvert, type Schema } from "../../../facts/schema.js"
import { amended, flatMap } from "../../../util/quick.js"
import { remember } from "../../../util/remember.js"
import type { Site } from "../../domain/code.js"
import { flatItems, isFixed } from "../../domain/items.js"
import { mapOptions } from "../../domain/union.js"
import { type Call, UNDEFINED, type Value } from "../../domain/values.js"
import type { HostModel } from "../../evaluator.js"
import { type Machine, spanAt } from "../../machine.js"
import { entriesOf, itemsOf } from "../../runtime/iteration.js"
import type { LibraryFunction } from "../arguments.js"
import { converting, normalises } from "./conversions.js"
import { schemaMethod, withCheck } from "./methods.js"
import { operands } from "./parsing.js"
import { fieldsOf, schemaIn, schemaValue } from "./schemas.js"

const ZOD_FUNCTION = /^zod(\/v3|\/v4|\/mini|\/v4\/mini)?(?:\.z)?\.(coerce\.|iso\.)?(\w+)$/

const PLAIN_TYPES = new Set(
  "string number boolean null any unknown never date bigint undefined void nan symbol function custom instanceof map set file".split(
    " ",
  ),
)
const NUMBER_FORMATS = /^(?:u?int(?:32)?|float(?:32|64))$/
const STRING_FORMATS =
  /^(?:email|url|httpUrl|g?uid|uuid(?:v\d)?|cuid2?|ulid|nanoid|ipv[46]|cidrv[46]|base64(?:url)?|hex|hostname|jwt|emoji|e164)$/
/** What `.check(…)` takes. */
const CHECKS = new Set(["regex", "startsWith", "endsWith", "includes", "minLength", "maxLength", "refine"])
const WRAPPERS = new Set(["optional", "nullable", "nullish", "readonly"])

function constantsOf(machine: Machine, list: Value, site: Site): Schema["values"] {
  const items =
    list.kind === "array"
      ? list.items.value
      : list.kind === "object"
        ? entriesOf(machine, list, site).map(({ value }) => value)
        : [list]
  const values = isFixed(items)
    ? flatMap(items, (item) => (item.kind === "literal" && item.value !== undefined ? [item.value] : []))
    : []
  return values.length === items.length ? values : undefined
}

function build(machine: Machine, base: Schema, name: string, call: Call): Schema {
  const [first = UNDEFINED, second = UNDEFINED] = call.args
  const membersOf = (list: Value): Schema[] =>
    flatItems(itemsOf(machine, list, call)).map((member) => schemaIn(member, base))
  const format = { name, span: base.span }
  if (PLAIN_TYPES.has(name)) return amended(base, { type: name })
  if (NUMBER_FORMATS.test(name)) return amended(base, { type: "number", checks: [format] })
  if (STRING_FORMATS.test(name))
    return amended(converting(base, normalises(machine, call)), { type: "string", checks: [format] })
  if (CHECKS.has(name)) return withCheck(base, name, call)
  switch (name) {
    case "int64":
    case "uint64":
      return amended(base, { type: "bigint" })
    case "json":
      return base
    case "stringbool":
      return amended(base, { type: "boolean", converts: true, checks: [{ name: "coerce", span: base.span }] })
    case "object":
    case "strictObject":
    case "looseObject":
      return { ...base, type: "object", closed: name !== "looseObject", ...fieldsOf(machine, first, base, call) }
    case "enum":
    case "nativeEnum":
    case "literal":
      return amended(base, { type: "enum", values: constantsOf(machine, first, call) })
    case "array":
      return amended(base, { type: "array", members: [schemaIn(first, base)] })
    case "record":
    case "partialRecord":
      return amended(base, {
        type: "record",
        members: call.args.filter((value) => value.kind !== "object").map((member) => schemaIn(member, base)),
      })
    case "union":
    case "tuple":
      // The second argument of a tuple is the schema of its further items.
      return amended(converting(base, second.kind === "schema" && mayConvert(second.schema)), {
        type: name,
        members: membersOf(first),
      })
    case "discriminatedUnion":
      return amended(base, { type: "union", members: membersOf(second) })
    case "preprocess": {
      const [step, inner] = [{ name: "coerce", span: base.span }, schemaIn(second, base)]
      operands.set(step, first)
      return amended(inner, { converts: true, checks: [step, ...inner.checks] })
    }
    default:
      return amended(base, { partial: true })
  }
}

const functions = new Map<string, LibraryFunction | undefined>()

/** A function of zod, whether it is imported by itself or comes with the host's SDK. */
export function zodFunction({ zodCopies }: HostModel, apiName: string): LibraryFunction | undefined {
  const copy = zodCopies.find(({ name }) => apiName.startsWith(name))
  if (!copy && !apiName.startsWith("zod")) return undefined
  return remember(functions, apiName, () =>
    functionNamed(copy ? apiName.replace(copy.name, "zod") : apiName, copy?.library),
  )
}

function functionNamed(apiName: string, hostsCopy: Schema["library"] | undefined): LibraryFunction | undefined {
  const [, version, namespace, name] = ZOD_FUNCTION.exec(apiName) ?? []
  if (!name || /^(?:toJSONSchema|\w+Error|config|registry)$/.test(name)) return undefined
  const library = hostsCopy ?? (version === "/v3" ? "zod/v3" : "zod")
  return (machine, call) => {
    const base: Schema = { type: "any", library, span: spanAt(call), checks: [] }
    const [inner = UNDEFINED] = call.args
    if (WRAPPERS.has(name))
      return mapOptions(inner, (option) => schemaMethod(machine, schemaIn(option, base), name, call))
    if (namespace === "iso.") return schemaValue(amended(base, { type: "string", checks: [{ name, span: base.span }] }))
    return schemaValue(
      build(
        machine,
        namespace ? amended(base, { converts: true, checks: [{ name: "coerce", span: base.span }] }) : base,
        name,
        call,
      ),
    )
  }
}
