import type { Schema, SchemaCheck } from "../../../facts/schema.js"
import { amended } from "../../../util/quick.js"
import { charsOf, DIGITS, LOWER_CASE, UPPER_CASE, WORD_CHARS } from "../../charset.js"
import type { Site } from "../../domain/code.js"
import { ALWAYS, type Constraints, NOTHING, oneOf } from "../../domain/constraints.js"
import { nullishOf, type Outcomes, truthOf } from "../../domain/outcomes.js"
import { spend } from "../../domain/steps.js"
import { narrowing } from "../../domain/taint.js"
import { refresh, taintsInText } from "../../domain/union.js"
import {
  isCallable,
  isNullish,
  literal,
  type Native,
  optionsOf,
  SOME_NUMBER,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../domain/values.js"
import type { Machine } from "../../machine.js"
import { unwrapped } from "../../runtime/awaiting.js"
import { throwValue } from "../../runtime/exceptions.js"
import { entriesOf, forEachItem, itemsOf } from "../../runtime/iteration.js"
import { getMember, withoutNullish } from "../../runtime/members.js"
import { setMember } from "../../runtime/stores.js"
import { toText } from "../../runtime/to-text.js"
import { endsWith, includes, matches, startsWith } from "../text/tests.js"

/** The function or schema that a check was given. Checks themselves are plain data. */
export const operands = new WeakMap<SchemaCheck, Value>()

/** The key under which a schema has the value of its `.default()`. A symbol is copied with the schema, and is in no report. */
export const DEFAULT_VALUE = Symbol("default")
export type WithDefault = Schema & { readonly [DEFAULT_VALUE]?: Value }

const ALPHANUMERIC = DIGITS | LOWER_CASE | UPPER_CASE
const madeOf = (others: string, first = ALPHANUMERIC): Constraints => ({
  alphabet: ALPHANUMERIC | first | charsOf(others),
  first,
  noParentSegment: true,
})

const FORMATS: readonly (readonly [RegExp, Constraints])[] = [
  [/^(?:g?uid|uuid(?:v\d)?|cuid2|ulid|hex|date|duration)$/, madeOf("-")],
  [/^(?:datetime|time|ip(?:v[46])?|e164)$/, madeOf("-:.+")],
  [/^hostname$/, madeOf("-.")],
  [/^(?:nanoid|base64url|jwt)$/, madeOf(".", WORD_CHARS | charsOf("-"))],
  [/^base64$/, madeOf("=", ALPHANUMERIC | charsOf("+/"))],
  [/^email$/, madeOf("@.", WORD_CHARS | charsOf("-+'"))],
]

function constraintsOfType({ type, values }: Schema): Constraints {
  if (type === "string" || type === "number" || type === "boolean" || type === "array") return { type }
  if (type === "tuple") return { type: "array" }
  if (type === "null") return { chosen: true }
  if (type !== "enum") return NOTHING
  return values?.every((value) => typeof value === "string")
    ? amended(oneOf(values), { defined: undefined })
    : { chosen: true }
}

function assumeOf(machine: Machine, value: Value, known: Constraints): void {
  const taints =
    value.kind === "text" && (known.alphabet ?? known.chosen)
      ? taintsInText(value)
      : optionsOf(value).map((option) => option.value)
  for (const taint of taints) if (taint.kind === "taint") machine.state.assume(narrowing(taint, known))
}

function textTest(machine: Machine, { name, argument }: SchemaCheck, text: Value, site: Site): Outcomes | undefined {
  if (typeof argument === "object") return matches(machine, text, { kind: "regex", ...argument }, site)
  const test = { startsWith, endsWith, includes }[name]
  return typeof argument === "string" ? test?.(text, literal(argument), site) : undefined
}

/** A refinement reports a problem through its context, which is taken as a throw. */
function refinementContext(machine: Machine, site: Site): Value {
  const addIssue: Native = { kind: "native", run: () => throwValue(machine, UNKNOWN, site) }
  return machine.object(site, { addIssue })
}

function applyCheck(machine: Machine, check: SchemaCheck, value: Value, site: Site): Value {
  const operand = operands.get(check)
  const run = (callback: Value): Value =>
    unwrapped(machine, machine.invoke(callback, [value, refinementContext(machine, site)], site))
  if (operand?.kind === "schema" && check.name === "pipe") return applySchema(machine, operand.schema, value, site)
  if (operand && (check.name === "transform" || check.name === "overwrite")) return run(operand)
  if (operand && check.name === "superRefine") run(operand)
  else if (operand && check.name === "refine") {
    const { yes } = truthOf(run(operand))
    if (!yes && machine.task.replay) machine.state.dead = true
    machine.state.assume(yes ?? ALWAYS)
  } else {
    const at = amended(site, { span: check.span })
    machine.state.assume(textTest(machine, check, toText(machine, value), at)?.yes ?? ALWAYS)
    assumeOf(machine, value, FORMATS.find(([names]) => names.test(check.name))?.[1] ?? NOTHING)
  }
  return refresh(value)
}

function applyToParts(machine: Machine, schema: Schema, value: Value, site: Site): void {
  const { type, fields, members = [] } = schema
  for (const [name, field] of fields ?? []) {
    const sent = getMember(machine, value, name, site)
    // Where the parse is undone, by a `catch` or because it was only tried out, the field holds what was sent.
    if (changesValue(field)) setMember(machine, value, literal(name), sent, site)
    const parsed = applySchema(machine, field, sent, site)
    if (changesValue(field) || (field.hasDefault && value.kind === "object"))
      setMember(machine, value, literal(name), parsed, site)
  }
  const alternatives = (subject: Value): Value =>
    machine.state.fork(
      members.map((value) => ({ value, condition: ALWAYS })),
      (member) => applySchema(machine, member, subject, site),
    )
  const [last] = members.slice(-1)
  if (!last) return
  if (type === "union") alternatives(value)
  else if (type === "record")
    for (const entry of entriesOf(machine, value, site)) {
      if (members[0] !== last) applySchema(machine, members[0] as Schema, entry.key, site)
      applySchema(machine, last, entry.value, site)
    }
  else forEachItem(machine, itemsOf(machine, value, site), site, alternatives)
}

const changesValue = ({ checks }: Schema): boolean =>
  checks.some(({ name }) => ["transform", "overwrite", "pipe", "coerce"].includes(name))

function applyToPresent(machine: Machine, schema: Schema, sent: Value, site: Site): Value {
  const isCoerced = schema.checks[0]?.name === "coerce"
  machine.task.replay?.validate(schema, sent)
  assumeOf(machine, sent, constraintsOfType(schema))
  if (isCoerced && (schema.type === "number" || schema.type === "boolean")) return SOME_NUMBER
  applyToParts(machine, schema, refresh(sent), site)
  return schema.checks.reduce((value, check) => applyCheck(machine, check, value, site), refresh(sent))
}

/**
 * Goes on as if a value had passed a schema, and gives the parsed value. The parsed arguments are the arguments
 * themselves, so that a trace still starts where the code reads them.
 */
export function applySchema(machine: Machine, schema: WithDefault, value: Value, site: Site): Value {
  const { task, state } = machine
  if (value.kind === "api" || value.kind === "unknown" || state.isDead()) return value
  spend(1)
  const wasMuted = task.muted
  task.muted = true
  const present = (): Value => applyToPresent(machine, schema, withoutNullish(refresh(value)), site)
  // In JSON Schema a default is only a hint.
  const isFilled = schema.hasDefault && schema.library !== "json-schema"
  const mayBeAbsent = schema.optional && !isFilled
  // The default for a missing argument counts as the attacker's choice, who could have sent the same value.
  const filler = optionsOf(value).some((option) => isNullish(option.value)) ? schema[DEFAULT_VALUE] : undefined
  const absent = (): Value => (isCallable(filler) ? machine.invoke(filler, [], site) : (filler ?? UNDEFINED))
  const result = mayBeAbsent || filler ? machine.branch(nullishOf(value), absent, present) : present()
  if (isFilled) assumeOf(machine, value, { defined: true })
  task.muted = wasMuted
  return changesValue(schema) || filler ? result : refresh(value)
}
