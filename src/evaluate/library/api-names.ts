import { type ApiValue, FALSE, literal, SOME_NUMBER, UNDEFINED, type Unknown, type Value } from "../domain/values.js"

/** A longer chain is some builder or a loop, and no table names it. */
const MAX_NAME_LENGTH = 300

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
])

/** Members that describe a value and hold none of its text. */
const MEASURES = new Set(["length", "size", "byteLength", "count", "status", "ok", "exitCode", "pid"])

/** An Effect struct gives back, as its `fields`, the object that it was made from. */
const EFFECT_STRUCT = /^effect(?:\.Schema|\/Schema(?:\.Schema)?)\.Struct\(\)(?:\.(?:annotate|annotateKey|check)\(\))*$/

const NO_CALLS: ApiValue["earlier"] = []

function named(name: string, module: string, earlier = NO_CALLS, taint?: Value, unresolved?: string): ApiValue {
  return { kind: "api", name, module, earlier, taint, unresolved }
}

export function packageApi(specifier: string): ApiValue {
  const bare = specifier.replace(/^node:/, "")
  const name = MODULE_ALIASES.get(bare) ?? bare
  return named(name, name === "process" ? "" : name)
}

export const globalApi = (name: string): ApiValue => (name === "Bun" ? packageApi("bun") : named(name, ""))

export const globalNamed = (name: string): Value => CONSTANTS.get(name) ?? globalApi(name)

export function unknownApi({ api }: Unknown): ApiValue {
  return api ? named(api, /^[^.(]*/.exec(api)?.[0] ?? "?") : named("?", "?")
}

export const isUnknownApi = (value: Value): boolean =>
  value.kind === "unknown" ? !value.type : value.kind === "api" && value.module === "?"

function extended({ name, module, earlier, unresolved }: ApiValue, step: string, taint: Value | undefined): ApiValue {
  return name.length > MAX_NAME_LENGTH
    ? named(`?${step}`, "?", NO_CALLS, taint, unresolved)
    : named(name + step, module, earlier, taint, unresolved)
}

export function apiMember(api: ApiValue, key: string): Value {
  if (GLOBAL_OBJECTS.has(api.name)) return globalNamed(key)
  const fields = key === "fields" && EFFECT_STRUCT.test(api.name) ? api.earlier[0]?.[0] : undefined
  if (fields) return fields
  const member = extended(api, `.${key}`, MEASURES.has(key) ? undefined : api.taint)
  if ((key === "default" && api.name === api.module) || SAME_AS_HOLDER.has(member.name)) return api
  return CONSTANTS.get(member.name) ?? member
}

export function apiResult(api: ApiValue, args: readonly Value[], taint?: Value): ApiValue {
  const { name, module, earlier, unresolved } = extended(api, "()", taint)
  return named(name, module, [...earlier, args], taint, unresolved)
}

/** A parameter of a callback that was given to a call of `api`. */
export const callbackParameter = (api: ApiValue, index: number): ApiValue => extended(api, `(#${index})`, undefined)

/** A plugin's events come after it has started, so until then their stream counts as empty. */
export const isEventStream = ({ name }: ApiValue): boolean => name.startsWith("opencode:plugin.event.")
