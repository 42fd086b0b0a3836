import { amended } from "../../util/quick.js"
import { ALL_CHARS, charsOf } from "../charset.js"
import type { Cell } from "../domain/cell.js"
import type { Site } from "../domain/code.js"
import { concat, partsOf } from "../domain/concat.js"
import { admitsAny, type Constraints, isFinite, NOTHING } from "../domain/constraints.js"
import type { Derivation } from "../domain/derivation.js"
import { taintThrough } from "../domain/heap.js"
import { repeated } from "../domain/items.js"
import { MAYBE, verdict } from "../domain/outcomes.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { mapTaints, refresh } from "../domain/refresh.js"
import { anyOf, mapOptions } from "../domain/union.js"
import {
  type Call,
  EMPTY_STRING,
  isNullish,
  type Item,
  literal,
  NULL,
  type ObjectValue,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { mayThrowQuoting } from "../runtime/exceptions.js"
import { entriesOf, itemsOf } from "../runtime/iteration.js"
import { getMember, isTaintedString } from "../runtime/members.js"
import { toText } from "../runtime/to-text.js"
import { forEachItem } from "../runtime/walking.js"
import type { Functions } from "./arguments.js"
import { decodedTaint, encoded } from "./text/codecs.js"
import { charLimits, deriveText, orNothing, somePart, structureLimits } from "./text/parts.js"
import { callBack } from "./unknown-calls.js"

/** A URL and a set of search parameters both keep their text under this key. */
const hrefOf = (object: ObjectValue): Cell<Value> => object.properties.get("href") as Cell<Value>

const FORM_CHARS = "*-.+"
const CONSTANT_ORIGIN = /^[a-z][\w+.-]*:\/\/[^/?#]*[/?#]/i
const HOST_PARTS = new Set(["hostname", "host", "origin"])

const LEGACY_PARTS = new Set(["path", "query", "auth"])

const hostDerivation = (name: string): Derivation => ({
  key: name,
  on: "hostname",
  down: ({ fixedHost, alphabet = ALL_CHARS }) =>
    fixedHost ? { chosen: true } : { alphabet: alphabet & ~charsOf(name === "origin" ? " ?#@\\" : " ?#@\\/") },
  up: (known: Constraints): Constraints => {
    const hosts = known.oneOf?.map((host) => host.replace(/^\w+:\/\/|:\d+$/g, ""))
    return isFinite(known) || known.inDomain ? { fixedHost: true, hosts } : NOTHING
  },
})

function constantPart(href: Value, name: string): Value | undefined {
  const [lead] = partsOf(href)
  const known =
    href.kind === "literal"
      ? stringOf(href)
      : typeof lead === "string" && HOST_PARTS.has(name)
        ? CONSTANT_ORIGIN.exec(lead)?.[0]
        : undefined
  const part: unknown = known && URL.canParse(known) ? Reflect.get(new URL(known), name) : undefined
  return typeof part === "string" ? literal(part) : undefined
}

export function urlPart(machine: Machine, url: ObjectValue, name: string, site: Site): Value {
  const href = hrefOf(url)
  if (name === "searchParams")
    return { ...machine.object(site), builtIn: "URLSearchParams", properties: new Map([["href", href]]) }
  if (url.builtIn !== "URL") return UNKNOWN
  if (!(name in URL.prototype) && !LEGACY_PARTS.has(name)) return UNDEFINED
  return mapOptions(refresh(href.value), (text) => {
    if (name === "href") return text
    const constant = machine.task.replay?.urlPart(text, name) ?? constantPart(text, name)
    if (constant || name === "protocol" || name === "port") return constant ?? SOME_STRING
    if (HOST_PARTS.has(name)) return somePart(text, hostDerivation(name))
    const lead = { pathname: "/", search: "?", hash: "#" }[name]
    return somePart(text, {
      key: name,
      on: "part",
      down: (known) => ({
        ...charLimits(known),
        first: lead ? charsOf(lead) : undefined,
        noParentSegment: lead === "/" || undefined,
      }),
    })
  })
}

function withConstantPart(href: Value, name: string, part: Value): Value | undefined {
  const [address, text] = [stringOf(href), stringOf(part)]
  if (address === undefined || text === undefined || name === "href" || !URL.canParse(address)) return undefined
  const url = new URL(address)
  return name in URL.prototype && Reflect.set(url, name, text) ? literal(url.href) : undefined
}

export function setUrlPart(machine: Machine, url: ObjectValue, key: Value, value: Value): void {
  const [href, name, text] = [hrefOf(url), stringOf(key) ?? "", toText(machine, value)]
  const exact = withConstantPart(href.value, name, text)
  if (exact ?? name === "href") machine.state.write(href, exact ?? text)
  else if (HOST_PARTS.has(name))
    machine.state.write(
      href,
      concat("https://", text, "/", hasTaint(href.value) ? urlPart(machine, url, "pathname", url.site as Site) : ""),
    )
  else if (name === "" || hasTaint(text) || ["pathname", "search", "hash"].includes(name))
    machine.state.write(href, concat(refresh(href.value), name === "pathname" ? "/" : "?", text))
}

/** The base counts only for an address that cannot name a host of its own. */
function resolvedAgainst(address: Value, base: Value): Value {
  const [path, root] = [stringOf(address), stringOf(base)]
  if (path !== undefined && root !== undefined && URL.canParse(path, root)) return literal(new URL(path, root).href)
  const [lead, next] = partsOf(address)
  const canStartHost = (part: typeof lead, chars: string): boolean =>
    typeof part === "object" &&
    (part.kind === "union" || (part.kind === "taint" && !isFinite(part.known) && admitsAny(part.known.alphabet, chars)))
  if (typeof lead === "string" ? /^(?:[a-z][\w+.-]*:|\/\/)/i.test(lead) : canStartHost(lead, ":/\\")) return address
  const addsSecondSlash =
    lead === "/" &&
    canStartHost(next, "/\\") &&
    typeof next === "object" &&
    next.kind === "taint" &&
    admitsAny(next.known.first, "/")
  return addsSecondSlash
    ? concat("https:/", address)
    : concat(base, typeof lead === "string" && lead.startsWith("/") ? "" : "/", address)
}

/** `new URL` ends the host at a backslash and curl does not, so a test of the host holds fully only of the `href`. */
const PARSED: Derivation = {
  key: "href",
  down: (known) => amended(known, { hostAsParsed: undefined }),
  up: (known) => amended(known, { hostAsParsed: known.fixedHost }),
}

function newUrl(machine: Machine, call: Call): Value {
  const [address = UNDEFINED, base = UNDEFINED] = call.args
  const text = mapOptions(toText(machine, address), (option) =>
    option.kind === "taint" ? deriveText(option, PARSED) : option,
  )
  mayThrowQuoting(machine, taintsInText(text))
  const href = isNullish(base) ? text : mapOptions(text, (option) => resolvedAgainst(option, toText(machine, base)))
  return { ...machine.object(call, { href }), builtIn: "URL" }
}

function addParameter(machine: Machine, parameters: ObjectValue, key: Value, value: Value): void {
  const href = hrefOf(parameters)
  const [name, content] = [key, value].map((each) => encoded(toText(machine, each), FORM_CHARS)) as [Value, Value]
  // Each parameter is joined with `?` and not `&`, so that whichever of them comes first ends the URL's host and path.
  machine.state.write(href, concat(refresh(href.value), stringOf(href.value) === "" ? "" : "?", name, "=", content))
}

function newSearchParameters(machine: Machine, call: Call): Value {
  const parameters: ObjectValue = { ...machine.object(call, { href: EMPTY_STRING }), builtIn: "URLSearchParams" }
  const [source = UNDEFINED] = call.args
  if (source.kind === "array" || (source.kind === "object" && source.builtIn))
    forEachItem(machine, itemsOf(machine, source, call), call, (pair) => {
      addParameter(machine, parameters, getMember(machine, pair, "0", call), getMember(machine, pair, "1", call))
    })
  else if (source.kind === "text" || (source.kind === "taint" && isTaintedString(source)))
    machine.state.write(hrefOf(parameters), reencoded(toText(machine, source)))
  else for (const { key, value } of entriesOf(machine, source, call)) addParameter(machine, parameters, key, value)
  return parameters
}

/** A query string that was parsed and written again. The attacker's `%`, `&` and `=` survive that. */
const reencoded = (query: Value): Value =>
  mapTaints(encoded(query, `${FORM_CHARS}%&=`), (taint) => deriveText(taint, { key: "query", down: structureLimits }))

/** The decoded name or value of some parameter. */
function someParameter(object: ObjectValue): Value {
  const taints = taintsInText(refresh(hrefOf(object).value)).map((taint) =>
    deriveText(decodedTaint(taint, "%", "%+"), { key: "parameter", on: "part", down: charLimits }),
  )
  return taints.length ? anyOf(taints) : SOME_STRING
}

/** Tests of one parameter say nothing of the others. */
const parameterNamed = (object: ObjectValue, name: string): Value =>
  mapTaints(someParameter(object), (taint) => deriveText(taint, { key: `parameter ${name}`, down: (known) => known }))

export const parameterEntries = (machine: Machine, object: ObjectValue, site: Site): Item[] => [
  repeated(machine.array([parameterNamed(object, "(name)"), parameterNamed(object, "(value)")], site)),
]

export function urlMethod(machine: Machine, object: ObjectValue, name: string, call: Call): Value {
  const exact = machine.task.replay?.parameters(hrefOf(object), name, call)
  if (exact) return exact
  const [key = UNDEFINED, value = UNDEFINED] = call.args
  switch (name) {
    case "toString":
    case "toJSON":
      return refresh(hrefOf(object).value)
    case "set":
    case "append":
      addParameter(machine, object, key, value)
      return UNDEFINED
    case "has":
    case "delete":
    case "sort":
      return verdict(MAYBE)
    case "get":
      return orNothing(parameterNamed(object, stringOf(key) ?? `@${call.node.pos}`), NULL)
    case "entries":
      return machine.array(parameterEntries(machine, object, call), call)
    case "forEach":
      callBack(machine, { callee: key }, call, () => [
        parameterNamed(object, "(value)"),
        parameterNamed(object, "(name)"),
      ])
      return UNDEFINED
    default:
      return machine.array([repeated(parameterNamed(object, `${name} ${stringOf(key) ?? ""}`))], call)
  }
}

export const urlFunctions = (): Functions => ({
  "URL url.URL": newUrl,
  "URL.parse": (machine, call) => anyOf([newUrl(machine, call), NULL]),
  "url.parse url.pathToFileURL bun.pathToFileURL": (machine, call) =>
    newUrl(machine, { ...call, args: call.args.slice(0, 1) }),
  "URL.canParse": () => verdict(MAYBE),
  "URLSearchParams url.URLSearchParams": newSearchParameters,
  // The further arguments are separators, which are written as they are.
  "querystring.stringify qs.stringify": (machine, call) => {
    const [query, separators] = [newSearchParameters(machine, call), taintThrough(call.args.slice(1), "separator")]
    return separators ? concat(toText(machine, query), toText(machine, separators)) : query
  },
})
