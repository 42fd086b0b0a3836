import { ts } from "ts-morph"
import type { Schema, SchemaCheck } from "../../../facts/schema.js"
import type { Span } from "../../../facts/source.js"
import { amended, flatMap } from "../../../util/quick.js"
import { ALWAYS } from "../../domain/constraints.js"
import { canBe, verdict } from "../../domain/outcomes.js"
import {
  type Call,
  constantOf,
  FALSE,
  literal,
  stringOf,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../domain/values.js"
import { type Machine, spanAt } from "../../machine.js"
import { deferred, runApart } from "../../runtime/awaiting.js"
import { exclusive } from "../../runtime/flags.js"
import { entriesOf } from "../../runtime/iteration.js"
import { getMember } from "../../runtime/members.js"
import { resolved } from "../../runtime/settling.js"
import { firstOf } from "../arguments.js"
import { converting, methodConverts } from "./conversions.js"
import { applySchema, CAUGHT_VALUE, DEFAULT_VALUE, operands, type WithDefault } from "./parsing.js"
import { fieldsOf, schemaIn, schemaValue } from "./schemas.js"

/** Methods whose result admits the same text as the schema that they are called on. */
const UNCHANGED = new Set("nullable readonly brand strict strip unwrap register nonoptional required".split(" "))
const OBJECT_COPIES = /^(?:extend|merge|pick|omit|partial|required|strict|strip|passthrough|loose|catchall)$/
/** Steps after which the description still reaches the model. */
const KEEPS_DESCRIPTION = new Set(["transform", "pipe"])

/** From the dot before the method's name to the end of the call. */
function spanOfLink(call: Call): Span {
  const whole = spanAt(call)
  const callee = ts.isCallExpression(call.node) ? call.node.expression : undefined
  if (!callee || !ts.isPropertyAccessExpression(callee)) return whole
  return amended(whole, { start: call.source.text.lastIndexOf(".", callee.name.getStart(call.source)) })
}

export function withCheck(schema: Schema, name: string, call: Call): Schema {
  const [operand = UNDEFINED] = call.args
  const constant = constantOf(operand)
  const argument =
    operand.kind === "regex"
      ? { pattern: operand.pattern, flags: operand.flags }
      : typeof constant === "string" || typeof constant === "number"
        ? constant
        : undefined
  const check: SchemaCheck = { name, span: spanOfLink(call), argument }
  operands.set(check, operand)
  return amended(KEEPS_DESCRIPTION.has(name) ? schema : copied(schema, check), { checks: [...schema.checks, check] })
}

/** zod 4.1 forgets the description of a schema that it copies. A wrapper such as `optional` keeps the original inside. */
function copied(schema: Schema, followedBy: SchemaCheck): Schema {
  const { description } = schema
  const isLost = description && !description.followedBy && !wrapped.has(description)
  return isLost ? amended(schema, { description: amended(description, { followedBy }) }) : schema
}

const wrapped = new WeakSet<object>()

function wrapping(schema: Schema, changes: Partial<WithDefault>): Schema {
  const description = schema.description && { ...schema.description }
  if (description) wrapped.add(description)
  return Object.assign(amended(schema, { description }), changes)
}

function withFields(schema: Schema, change: (fields: [string, Schema][]) => [string, Schema][]): Schema {
  return amended(schema, { fields: new Map(change([...(schema.fields ?? [])])) })
}

function changed(machine: Machine, schema: Schema, name: string, call: Call): Schema {
  const [first = UNDEFINED] = call.args
  const described = (text: Value): Schema =>
    amended(schema, { description: { text: stringOf(text), span: spanOfLink(call) } })
  const isListed = ([key]: [string, Schema]): boolean =>
    entriesOf(machine, first, call).some((entry) => stringOf(entry.key) === key)
  switch (name) {
    case "describe":
      return described(first)
    case "meta":
      return getMember(machine, first, "description", call) === UNDEFINED
        ? schema
        : described(getMember(machine, first, "description", call))
    case "optional":
    case "nullish":
      return wrapping(schema, { optional: true })
    case "default":
    case "prefault":
      return wrapping(schema, {
        optional: true,
        hasDefault: true,
        defaultIsFalsy: !canBe(first, "yes"),
        [DEFAULT_VALUE]: first,
      })
    case "catch":
      return wrapping(schema, {
        checks: [{ name: "coerce", span: schema.span }, ...schema.checks],
        [CAUGHT_VALUE]: first,
      })
    case "array":
      return wrapping(
        { type: "array", library: schema.library, span: schema.span, checks: [], description: schema.description },
        { members: [schema] },
      )
    case "or":
      return wrapping(
        { type: "union", library: schema.library, span: schema.span, checks: [], description: schema.description },
        { members: [schemaValue(schema), first].map((member) => schemaIn(member, schema)) },
      )
    case "extend":
    case "safeExtend":
    case "merge":
    case "and": {
      const added = fieldsOf(machine, first, schema, call)
      return amended(
        withFields(schema, (fields) => [...fields, ...(added.fields ?? [])]),
        {
          partial: Boolean(schema.partial) || added.partial,
          closed: schema.closed && (first.kind !== "schema" || first.schema.closed),
        },
      )
    }
    case "passthrough":
    case "loose":
    case "catchall":
      return wrapping(schema, { closed: false })
    case "check": {
      const added = flatMap(call.args, (check) => schemaIn(check, schema).checks)
      return amended(withCheck(schema, name, call), { checks: [...schema.checks, ...added] })
    }
    case "pick":
    case "omit":
      return withFields(schema, (fields) => fields.filter((field) => isListed(field) === (name === "pick")))
    case "partial":
      return withFields(schema, (fields) => fields.map(([key, field]) => [key, amended(field, { optional: true })]))
    default:
      return UNCHANGED.has(name)
        ? wrapping(schema, {})
        : withCheck(KEEPS_DESCRIPTION.has(name) ? wrapping(schema, {}) : schema, name, call)
  }
}

const parsed = (machine: Machine, schema: Schema, call: Call): Value =>
  applySchema(machine, schema, firstOf(call), { source: call.source, node: call.node, isObserved: !machine.task.muted })

function safeParse(machine: Machine, schema: Schema, call: Call): Value {
  const { value, condition } = runApart(machine, () => parsed(machine, schema, call))
  const success = machine.object(call, { success: TRUE, data: value ?? UNKNOWN })
  return verdict(
    exclusive({ yes: condition, no: ALWAYS }),
    success,
    machine.object(call, { success: FALSE, error: amended(UNKNOWN, { positive: true }) }),
  )
}

export function schemaMethod(machine: Machine, schema: Schema, name: string, call: Call): Value {
  const parse = (): Value => parsed(machine, schema, call)
  if (name === "parse") return parse()
  if (name === "parseAsync") return deferred(machine, call, parse)
  if (name === "safeParse") return safeParse(machine, schema, call)
  if (name === "safeParseAsync" || name === "spa") return resolved(machine, safeParse(machine, schema, call))
  if (/^(?:toJSONSchema|is[A-Z]\w+)$/.test(name)) return UNKNOWN
  const start = OBJECT_COPIES.test(name) ? copied(schema, { name, span: spanOfLink(call) }) : schema
  return schemaValue(converting(changed(machine, start, name, call), methodConverts(machine, schema, name, call)))
}

export function schemaMember(machine: Machine, schema: Schema, key: string): Value {
  const { fields, values, members } = schema
  if (key === "shape" && fields) {
    const shape = machine.object(
      undefined,
      Object.fromEntries(
        [...fields].map(([name, field]) => [name, schemaValue(converting(field, Boolean(schema.converts)))]),
      ),
    )
    return schema.partial ? amended(shape, { spread: UNKNOWN }) : shape
  }
  if (key === "options" && values) return machine.array(values.map(literal))
  if (key === "enum" && values)
    return machine.object(undefined, Object.fromEntries(values.map((value) => [String(value), literal(value)])))
  return key === "element" && members?.[0] ? schemaValue(members[0]) : UNKNOWN
}
