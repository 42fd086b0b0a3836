import type { Cell } from "../domain/cell.js"
import { taintPassedOn, taintSearch, taintThrough } from "../domain/heap.js"
import { everyOption } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import { storedAround } from "../domain/stored.js"
import { allOf, anyOf } from "../domain/union.js"
import {
  type ApiValue,
  FALSE,
  literal,
  SOME_NUMBER,
  UNDEFINED,
  UNKNOWN,
  type Unknown,
  type Value,
} from "../domain/values.js"
import type { HostModel } from "../evaluator.js"
import { WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import { symbolKey } from "./properties.js"

const GLOBAL_OBJECTS = new Set(["globalThis", "global", "window", "self"])
const MODULE_ALIASES = new Map([
  ["path/posix", "path"],
  ["path/win32", "path"],
  ["pathe", "path"],
  ["upath", "path"],
])
const SAME_AS_HOLDER = new Set(["path.posix", "path.win32"])
const CONSTANTS = new Map<string, Value>([
  ["undefined", UNDEFINED],
  ["NaN", SOME_NUMBER],
  ["Infinity", SOME_NUMBER],
  ["import.meta.main", FALSE],
  ["path.sep", literal("/")],
  ["path.delimiter", literal(":")],
  ["os.EOL", literal("\n")],
  ..."iterator asyncIterator toPrimitive toStringTag dispose asyncDispose hasInstance replace"
    .split(" ")
    .map((name) => [`Symbol.${name}`, literal(symbolKey(name))] as const),
])

/** Members that describe a value and hold none of its text. */
const MEASURES = new Set(["length", "size", "byteLength", "count", "status", "ok", "exitCode", "pid"])

/** An Effect struct gives back, as its `fields`, the object that it was made from. */
const EFFECT_STRUCT = /^effect(?:\.Schema|\/Schema(?:\.Schema)?)\.Struct\(\)(?:\.(?:annotate|annotateKey|check)\(\))*$/

const NO_CALLS: ApiValue["earlier"] = []

function root(name: string, module: string, stored: Cell<Value>, host?: HostModel): ApiValue {
  return {
    kind: "api",
    name,
    module,
    earlier: NO_CALLS,
    stored,
    taint: undefined,
    unresolved: undefined,
    isKnown: false,
    host,
  }
}

export function packageApi({ globals }: Machine, specifier: string): ApiValue {
  const bare = specifier.replace(/^node:/, "")
  const name = MODULE_ALIASES.get(bare) ?? bare
  return root(name, name === "process" ? "" : name, globals)
}

/** One of the objects that the host hands to an entry point. */
export const hostApi = ({ state, host }: Machine, name: string): ApiValue =>
  root(name, name, state.cell(UNDEFINED), host)

export const globalApi = (machine: Machine, name: string): ApiValue =>
  name === "Bun" ? packageApi(machine, "bun") : root(name, "", machine.globals)

export const globalNamed = (machine: Machine, name: string): Value =>
  CONSTANTS.get(name) ?? valueOfApi(machine, globalApi(machine, name))

export function unknownApi(machine: Machine, { api, stored = machine.globals }: Unknown = UNKNOWN): ApiValue {
  return api ? root(api, /^[^.(]*/.exec(api)?.[0] ?? "?", stored) : root("?", "?", stored)
}

export const isUnknownApi = (value: Value): boolean =>
  value.kind === "unknown" ? !value.type : value.kind === "api" && value.module === "?"

/** A longer chain than the limit is some builder or a loop, and no table names it. */
function extended(
  api: ApiValue,
  step: string,
  taint: Value | undefined,
  stored = api.stored,
  earlier = api.earlier,
): ApiValue {
  const { name, module, unresolved, isKnown, host } = api
  return name.length > WIDENS_AT.apiNameLength
    ? {
        kind: "api",
        name: `?${step}`,
        module: "?",
        earlier: NO_CALLS,
        stored,
        taint: taintInApi(api),
        unresolved,
        isKnown,
        host: undefined,
      }
    : { kind: "api", name: name + step, module, earlier, stored, taint, unresolved, isKnown, host }
}

/** The taint that an API's value may hold by now: what went into it, and what was stored in it since. */
export function taintInApi(api: ApiValue): Value | undefined {
  const stored = taintSearch.isFutile ? [] : storedAround(api)
  const later = stored.length
    ? taintPassedOn(
        stored.map(({ value }) => value),
        "stored",
      )
    : undefined
  return later && api.taint ? allOf([api.taint, later]) : (later ?? api.taint)
}

const valueOfApi = ({ task }: Machine, api: ApiValue): Value =>
  task.script?.member(api) ?? CONSTANTS.get(api.name) ?? withAssigned(api)

/** The API itself, or any value that the code has assigned in its place. */
function withAssigned(api: ApiValue): Value {
  const assigned = storedAround(api).filter(({ isHeld, depth }) => !isHeld && depth === 0)
  return assigned.length ? refresh(anyOf([api, ...assigned.map(({ value }) => value)])) : api
}

/** A part of a string that a callback gave back may be any of the tainted pieces in it. */
const taintOfPart = ({ taint }: ApiValue): Value | undefined =>
  taint && !everyOption(taint, ({ kind }) => kind === "taint") ? taintThrough([taint], "member") : taint

/** `api.key`, where `?` stands for a key that is not known. */
export function apiMember(machine: Machine, api: ApiValue, key: string): Value {
  if (GLOBAL_OBJECTS.has(api.name)) return globalNamed(machine, key)
  const fields = key === "fields" && EFFECT_STRUCT.test(api.name) ? api.earlier[0]?.[0] : undefined
  if (fields) return fields
  if (MEASURES.has(key)) return withAssigned(extended(api, `.${key}`, undefined, machine.globals))
  const member = extended(api, `.${key}`, taintOfPart(api))
  if ((key === "default" && api.name === api.module) || SAME_AS_HOLDER.has(member.name)) return api
  return valueOfApi(machine, member)
}

/** The path under which `api.key` is stored. */
export const memberPath = ({ name }: ApiValue, key: string): string =>
  GLOBAL_OBJECTS.has(name) ? key : `${name}.${key}`

export const apiResult = (api: ApiValue, args: readonly Value[], stored: Cell<Value>, taint?: Value): ApiValue =>
  extended(api, "()", taint, stored, [...api.earlier, args])

/** A parameter of a callback that was given to a call of `api`. */
export const callbackParameter = (api: ApiValue, index: number, stored: Cell<Value>, taint?: Value): ApiValue =>
  extended(api, `(#${index})`, taint, stored)
