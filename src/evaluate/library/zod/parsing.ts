import type { Schema, SchemaCheck } from "../../../facts/schema.js"
import { amended } from "../../../util/quick.js"
import { charsOf, DIGITS, LOWER_CASE, UPPER_CASE, WORD_CHARS } from "../../charset.js"
import type { Site } from "../../domain/code.js"
import { ALWAYS, type Constraints, NOTHING, oneOf } from "../../domain/constraints.js"
import { nullishOf, type Outcomes, truthOf } from "../../domain/outcomes.js"
import { refresh } from "../../domain/refresh.js"
import { spend } from "../../domain/steps.js"
import { narrowing } from "../../domain/taint.js"
import { hasTaint, taintsInText } from "../../domain/text-taints.js"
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
import { entriesOf, itemsOf } from "../../runtime/iteration.js"
import { getMember, withoutNullish } from "../../runtime/members.js"
import { spreadInto } from "../../runtime/spreading.js"
import { setMember } from "../../runtime/stores.js"
import { toText } from "../../runtime/to-text.js"
import { flatMapItems, forEachItem } from "../../runtime/walking.js"
import { endsWith, includes, matches, startsWith } from "../text/tests.js"

/** The function or schema that a check was given. Checks themselves are plain data. */
export const operands = new WeakMap<SchemaCheck, Value>()

/** The key under which a schema has the value of its `.default()`. A symbol is copied with the schema, and is in no report. */
export const DEFAULT_VALUE = Symbol("default")
/** The same for the value of its `.catch()`. */
export const CAUGHT_VALUE = Symbol("catch")
export type WithDefault = Schema & { readonly [DEFAULT_VALUE]?: Value; readonly [CAUGHT_VALUE]?: Value }

interface ParseSite extends Site {
  /** The code itself parses here, so the calls in the schema's transforms and refinements count as effects. */
  readonly isObserved?: boolean
}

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

function textTest(
  machine: Machine,
  { name, argument }: SchemaCheck,
  text: Value,
  site: ParseSite,
): Outcomes | undefined {
  if (typeof argument === "object") return matches(machine, text, { kind: "regex", ...argument }, site)
  const test = { startsWith, endsWith, includes }[name]
  return typeof argument === "string" ? test?.(text, literal(argument), site) : undefined
}

/** The second argument of a refinement. Its `addIssue` makes the parse fail, so it is taken for a throw. */
function refinementContext(machine: Machine, site: ParseSite): Value {
  const addIssue: Native = { kind: "native", run: () => throwValue(machine, UNKNOWN, site) }
  return machine.object(site, { addIssue })
}

function runCallback(machine: Machine, callback: Value, value: Value, site: ParseSite): Value {
  machine.task.muted = !site.isObserved
  const result = unwrapped(machine, machine.invoke(callback, [value, refinementContext(machine, site)], site))
  machine.task.muted = true
  return result
}

function applyCheck(machine: Machine, check: SchemaCheck, value: Value, site: ParseSite): Value {
  const operand = operands.get(check)
  const run = (callback: Value): Value => runCallback(machine, callback, value, site)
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

function applyToParts(machine: Machine, schema: Schema, value: Value, site: ParseSite): void {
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

const partsOfSchema = ({ fields, members = [] }: Schema): Schema[] => [...(fields?.values() ?? []), ...members]

/** Whether parsing gives another value than it was given, at any depth. */
function changesAnyPart(schema: WithDefault): boolean {
  return (
    changesValue(schema) || hasTaint(schema[DEFAULT_VALUE] ?? UNDEFINED) || partsOfSchema(schema).some(changesAnyPart)
  )
}

/** The result of a parse in the code is a new object or list, and what was parsed stays as it is. */
function changedCopy(machine: Machine, { type, fields, members = [] }: Schema, value: Value, site: ParseSite): Value {
  const parsedAsMember = (subject: Value, schemas = members): Value =>
    machine.state.fork(
      schemas.map((value) => ({ value, condition: ALWAYS })),
      (member) => applySchema(machine, member, subject, site),
    )
  if (type === "union") return parsedAsMember(value)
  if (type === "array" || type === "tuple")
    return machine.array(
      flatMapItems(machine, itemsOf(machine, value, site), site, (item) => [parsedAsMember(item)]),
      site,
    )
  const copy = machine.object(site)
  if (fields) spreadInto(machine, copy, value, site)
  for (const [name, field] of fields ?? [])
    setMember(
      machine,
      copy,
      literal(name),
      applySchema(machine, field, getMember(machine, value, name, site), site),
      site,
    )
  for (const entry of type === "record" ? entriesOf(machine, value, site) : []) {
    const key = members.length > 1 ? parsedAsMember(entry.key, members.slice(0, 1)) : entry.key
    setMember(machine, copy, key, parsedAsMember(entry.value, members.slice(-1)), site)
  }
  return copy
}

function applyToPresent(machine: Machine, schema: Schema, given: Value, site: ParseSite): Value {
  const [first] = schema.checks
  const isCoerced = first?.name === "coerce"
  const preprocess = isCoerced && site.isObserved ? operands.get(first) : undefined
  const sent = preprocess ? runCallback(machine, preprocess, given, site) : given
  machine.task.replay?.validate(schema, sent)
  assumeOf(machine, sent, constraintsOfType(schema))
  if (isCoerced && (schema.type === "number" || schema.type === "boolean")) return SOME_NUMBER
  const isCopied = site.isObserved && partsOfSchema(schema).some(changesAnyPart)
  if (!isCopied) applyToParts(machine, schema, refresh(sent), site)
  const parsed = isCopied ? changedCopy(machine, schema, refresh(sent), site) : refresh(sent)
  return schema.checks.reduce((value, check) => applyCheck(machine, check, value, site), parsed)
}

/**
 * Goes on as if a value had passed a schema, and gives the parsed value. A tool's parsed arguments are the arguments
 * themselves, so that a trace still starts where the code reads them.
 */
export function applySchema(machine: Machine, schema: WithDefault, value: Value, site: ParseSite): Value {
  const { task, state } = machine
  const isChanged = site.isObserved ? changesAnyPart(schema) : changesValue(schema)
  const isUnknown = value.kind === "api" || value.kind === "unknown"
  if ((isUnknown && !(isChanged && site.isObserved && task.kind === "run")) || state.isDead()) return value
  spend(1)
  const wasMuted = task.muted
  task.muted = true
  const present = (): Value => applyToPresent(machine, schema, withoutNullish(refresh(value)), site)
  // In JSON Schema a default is only a hint.
  const isFilled = schema.hasDefault && schema.library !== "json-schema"
  const mayBeAbsent = schema.optional && !isFilled
  // A tainted value needs no default beside it, since the attacker could have sent that same value.
  const filler =
    isUnknown || optionsOf(value).some((option) => isNullish(option.value)) ? schema[DEFAULT_VALUE] : undefined
  const absent = (): Value => (isCallable(filler) ? machine.invoke(filler, [], site) : (filler ?? UNDEFINED))
  const passed = (): Value => (mayBeAbsent || filler ? machine.branch(nullishOf(value), absent, present) : present())
  // With `.catch()`, a parse that fails goes on too, so what was sent has passed no check.
  const caught = site.isObserved ? schema[CAUGHT_VALUE] : undefined
  const result = caught
    ? state.either(passed, () => (isCallable(caught) ? machine.invoke(caught, [UNKNOWN], site) : caught))
    : passed()
  if (isFilled) assumeOf(machine, value, { defined: true })
  task.muted = wasMuted
  return isChanged || filler ? result : refresh(value)
}
