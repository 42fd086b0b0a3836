import type { Text } from "../../evaluate/text.js"
import type { View } from "../../evaluate/view.js"
import { isModel, literal, outline } from "../parts.js"
import type { Reader, Scan } from "../scan.js"
import { runSql } from "../sinks/sql.js"
import { request } from "../sinks/url.js"
import { readsBunFiles } from "./files.js"
import { isApi, objectsIn, row, type ApiRow } from "./row.js"

/** Endpoints of hosted databases that run the statement in a request's body. */
const SQL_ENDPOINT = /\/v\d\/(?:pipeline|execute)$|\/database\/(?:[^/]+\/)?(?:query|raw)$|\/rpc\/\w*sql\w*$|\/_?sql$/
const NAMES_A_STATEMENT = /(?:sql|query|statement)s?(?:\[\])?$/i

function addressesOf(scan: Scan, view: View | undefined): Text[] {
  return (view?.options() ?? []).flatMap((option) => {
    if (isApi(option, /^Request\(\)$/)) return addressesOf(scan, option.api()?.earlierArguments[0]?.[0])
    if (option.kind !== "object") return scan.texts(option)
    const hosts = ["hostname", "host"].flatMap((key) => scan.texts(option.get(key)))
    const urls = ["url", "href"].flatMap((key) => scan.texts(option.get(key)))
    if (urls.length > 0) return urls
    return hosts.length > 0 ? hosts.map((host) => [literal("https://"), ...host]) : scan.texts(option)
  })
}

function sendsSql(scan: Scan, address: Text): void {
  if (!SQL_ENDPOINT.test(outline(address))) return
  const parts = scan.call.arguments.slice(1).flatMap((view) => scan.modelParts(view))
  for (const part of parts) if (NAMES_A_STATEMENT.test(part.argument)) runSql(scan, [part])
}

/** In `(process.env.API ?? "https://host/v1") + text`, the variable is taken to end its host as the default does. */
function likeItsDefault(address: Text, all: readonly Text[]): Text {
  const [base, next, ...rest] = address
  if (base?.kind !== "opaque" || !next || !isModel(next)) return address
  const closesHost = ([lead, part]: Text): boolean =>
    lead?.kind === "literal" &&
    /^\w+:\/\/[^/]+\//.test(lead.text) &&
    part?.kind === "model" &&
    part.argument === next.argument
  return all.some(closesHost) ? [base, literal("/"), next, ...rest] : address
}

const fetches: Reader = (scan) => {
  const bodies = objectsIn(scan.call.arguments[1]).map((options) => options.get("body"))
  readsBunFiles(scan, bodies)
  const addresses = addressesOf(scan, scan.call.arguments[0])
  for (const address of addresses) {
    request(scan, likeItsDefault(address, addresses))
    sendsSql(scan, address)
  }
}

/** Node lays the options over the URL before them. `key` is the one that wins over the URL's own host. */
const fetchesWithHost =
  (key: string): Reader =>
  (scan) => {
    fetches(scan)
    const options = scan.call.arguments[1]?.options().filter(({ kind }) => kind === "object" || kind === "model") ?? []
    for (const host of options.flatMap((option) => scan.texts(option.get(key))))
      if (host.some(isModel)) request(scan, [literal("https://"), ...host])
  }

const callsProcedure: Reader = (scan) => {
  for (const name of scan.texts(scan.call.arguments[0])) sendsSql(scan, [literal("/rpc/"), ...name])
}

/** A socket takes its host in an object, or after the port. */
const connects: Reader = (scan) => {
  const [first, second] = scan.call.arguments
  for (const host of first?.kind === "object" ? [] : scan.texts(second)) request(scan, [literal("tcp://"), ...host])
  for (const address of objectsIn(first).flatMap((options) => addressesOf(scan, options))) request(scan, address)
}

/** A client with a base URL. `confines` when the base is put before any address; axios lets an absolute one win. */
const client =
  (baseKey: string, confines: boolean): Reader =>
  (scan) => {
    const { earlierArguments, arguments: values } = scan.call
    const settings = [...earlierArguments.flat(), ...values].flatMap(objectsIn)
    const bases = settings.flatMap((options) => scan.texts(options.get(baseKey)))
    const isConfined = confines || settings.some((options) => options.get("allowAbsoluteUrls").constant() === false)
    if (bases.length === 0) return fetches(scan)
    for (const address of addressesOf(scan, values[0])) {
      const [first] = address
      const mayBeAbsolute = (first && isModel(first)) || /^\w+:\/\//.test(outline(address))
      if (mayBeAbsolute && !isConfined) request(scan, address)
      for (const base of bases) request(scan, [...base, literal("/"), ...address])
    }
  }

const VERBS = "get post put patch delete head options request stream ?"

const withInstances = (factory: string): string => `. ${factory}() ${VERBS} ${VERBS.replace(/\S+/g, `${factory}().$&`)}`

export const networkApis = (): ApiRow[] => [
  row("fetch WebSocket EventSource node-fetch cross-fetch ws open", ".", fetches),
  row("bun undici node-fetch cross-fetch ofetch", "fetch request stream Client Pool ofetch $fetch", fetches),
  row("http https", "get request", fetchesWithHost("hostname")),
  row("http2", "connect", fetchesWithHost("host")),
  row("net tls bun", "connect createConnection", connects),
  row("@supabase/supabase-js", "*.rpc", callsProcedure),
  row("ws", "WebSocket", fetches),
  row("axios", withInstances("create"), client("baseURL", false)),
  row("got ky", `${withInstances("extend")} ${withInstances("create")} got`, client("prefixUrl", true)),
  row("superagent needle", VERBS, fetches),
  row("jsdom cheerio rss-parser", "*fromURL *.parseURL", fetches),
  row(
    "playwright playwright-core @playwright/test puppeteer puppeteer-core puppeteer-extra ?",
    "*.goto *.connectOverCDP",
    fetches,
  ),
  row("selenium-webdriver", "*.build().get *.navigate().to", fetches),
]
