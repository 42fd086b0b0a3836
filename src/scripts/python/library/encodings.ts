import type { Site } from "../../../evaluate/domain/code.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { anyItem } from "../../../evaluate/domain/items.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  EMPTY_STRING,
  type Item,
  literal,
  NULL,
  type ObjectValue,
  SOME_STRING,
  stringOf,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { decoded, encoded, encodedAs } from "../../../evaluate/library/text/codecs.js"
import { charLimits, somePart } from "../../../evaluate/library/text/parts.js"
import { urlPart } from "../../../evaluate/library/urls.js"
import { joinText } from "../../../evaluate/runtime/to-text.js"
import { flatMapItems } from "../../../evaluate/runtime/walking.js"
import { amended } from "../../../util/quick.js"
import { alternativesOf, isSequence, isText, slot } from "../runtime/kinds.js"
import type { Arguments, Body, Python, Table, TypeTables } from "../runtime/python.js"
import { item } from "../runtime/subscripts.js"
import { evaluatorFunction, textAt } from "./shared.js"
import { recoded } from "./strings.js"

/** The text that a parser is given, directly or as an open file. */
const inputOf = (python: Python, args: Arguments): Value =>
  python.machine.forEachOption(args.first, (source) =>
    python.text(
      isText(source) || source.kind === "taint" ? source : python.invokeMethod(source, "read", [], args),
      args,
    ),
  )

/** A hook such as `object_hook` gets each object, and what it gives takes that object's place. */
function withHooks(python: Python, data: Value, args: Arguments): Value {
  const hook = args.keyword("object_hook") ?? args.keyword("object_pairs_hook")
  return hook ? anyOf([data, python.invoke(hook, [data], args)]) : data
}

const parseJson: Body = (python, args) => withHooks(python, python.process.parseJson(inputOf(python, args), args), args)

/** YAML, TOML and Python's literals read escapes as JSON does. A constant in one of them is not worked out. */
export const parseData: Body = (python, args) => {
  const text = inputOf(python, args)
  return hasTaint(text) ? python.process.parseJson(text, args) : python.machine.unknownObject()
}

function asJson(python: Python, args: Arguments): Value {
  const fallback = args.keyword("default")
  const extra =
    fallback?.kind === "function"
      ? [python.invoke(fallback, [taintThrough([args.first], "json") ?? UNKNOWN], args)]
      : []
  const text = evaluatorFunction(python, "JSON.stringify", [args.first], args)
  // Python puts spaces after the separators, so a constant is not the same.
  return concat(hasTaint(text) ? text : SOME_STRING, ...extra.map((value) => python.text(value, args)).filter(hasTaint))
}

const writtenTo =
  (write: (python: Python, args: Arguments) => Value): Body =>
  (python, args) => {
    const [text, file] = [write(python, args), args.given(1, "stream") ?? args.keyword("fp")]
    return file ? (python.invokeMethod(file, "write", [text], args), NULL) : text
  }

const UNRESERVED = "-._~"

const quoted =
  (byDefault: string): Body =>
  (python, args) => {
    const safe = args.at(1, "safe")
    const kept = safe ? stringOf(safe) : byDefault
    return kept === undefined ? textAt(python, args) : encoded(textAt(python, args), UNRESERVED + kept)
  }

const queryString: Body = (python, args) => {
  const source = alternativesOf(args.first).some(isSequence)
    ? args.first
    : python.invokeMethod(args.first, "items", [], args)
  const field = (pair: Value): Item[] => {
    const [key, value] = [0, 1].map((index) => python.text(item(python, pair, literal(index), args), args))
    return [concat(encoded(key ?? EMPTY_STRING, UNRESERVED), "=", encoded(value ?? EMPTY_STRING, UNRESERVED))]
  }
  return joinText(python.machine, flatMapItems(python.machine, python.items(source, args), args, field), literal("&"))
}

const HOST_PARTS: Record<string, string> = {
  hostname: "hostname",
  netloc: "host",
  host: "hostname",
  port: "port",
  scheme: "protocol",
}

/** A part of what `urlparse` gives. Unlike JavaScript's `URL`, it leaves `..` in the path. */
export function urlAttribute({ machine }: Python, url: ObjectValue, name: string, site: Site): Value {
  const href = slot(url, "text")
  const part = HOST_PARTS[name]
  if (!part) return somePart(href, { key: `url ${name}`, on: "part", down: charLimits })
  const parsed = amended(machine.object(site, { href }), { builtIn: "URL" })
  return mapOptions(urlPart(machine, parsed, part, site), (value) =>
    name === "scheme" && value.kind === "literal" ? literal(String(value.value).slice(0, -1)) : value,
  )
}

const fromParts: Body = (python, args) => {
  if (python.typeOf(args.first) === "url") return slot(args.first, "text")
  const parts = python.items(args.first, args)
  const at = (index: number): Value => python.text(item(python, args.first, literal(index), args), args)
  return concat(at(0), "://", at(1), "/", python.text(anyItem(parts.slice(2)), args))
}

const codec =
  (change: typeof encodedAs, encoding: string): Body =>
  (python, args) =>
    change(textAt(python, args), encoding)

export const encodingFunctions = (): Table<Body> => ({
  "json.loads json.load orjson.loads ujson.loads simplejson.loads json5.loads": parseJson,
  "yaml.safe_load tomllib.loads tomllib.load tomli.loads tomli.load toml.loads toml.load ast.literal_eval": parseData,
  "json.dumps orjson.dumps ujson.dumps simplejson.dumps": asJson,
  "json.dump": writtenTo(asJson),
  "yaml.dump yaml.safe_dump toml.dump toml.dumps": writtenTo((python, args) =>
    concat(SOME_STRING, taintThrough([args.first], "dump") ?? "", SOME_STRING),
  ),
  "base64.b64encode base64.urlsafe_b64encode base64.standard_b64encode": codec(encodedAs, "base64"),
  "base64.b64decode base64.urlsafe_b64decode base64.standard_b64decode": codec(decoded, "base64"),
  "binascii.hexlify base64.b16encode": codec(encodedAs, "hex"),
  "binascii.unhexlify base64.b16decode builtins.bytes.fromhex": codec(decoded, "hex"),
  "codecs.decode codecs.encode": (python, args) => recoded(textAt(python, args), args.at(1, "encoding")),
  "urllib.parse.quote requests.utils.quote": quoted("/"),
  "urllib.parse.quote_plus": quoted(""),
  "urllib.parse.unquote urllib.parse.unquote_plus": (python, args) => decoded(textAt(python, args), "%", "%"),
  "urllib.parse.urlencode": queryString,
  "urllib.parse.urlparse urllib.parse.urlsplit urllib3.util.parse_url httpx.URL yarl.URL": (python, args) =>
    python.make("url", args, { text: textAt(python, args, 0, "url") }),
  "urllib.parse.urlunparse urllib.parse.urlunsplit": fromParts,
  "urllib.parse.urljoin": (python, args) => {
    const url = evaluatorFunction(
      python,
      "URL",
      [textAt(python, args, 1, "url"), textAt(python, args, 0, "base")],
      args,
    )
    return python.attribute(url.kind === "object" ? amended(url, { builtIn: undefined }) : url, "href", args)
  },
})

export const encodingTypes = (): TypeTables => ({
  url: {
    geturl: (_, url) => slot(url, "text"),
    _replace: (python, url, args) => {
      const [host, text] = [args.keyword("netloc"), slot(url, "text")]
      const others = taintThrough(args.keywords ? [args.keywords] : [], "url")
      const start = host
        ? concat("https://", python.text(host, args), "/", urlAttribute(python, url, "path", args))
        : text
      return python.make("url", args, { text: others ? concat(start, "/", others) : start })
    },
  },
})
