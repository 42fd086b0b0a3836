import type { Text } from "../../evaluate/text.js"
import type { View } from "../../evaluate/view.js"
import { isModel, literal, outline } from "../parts.js"
import type { Reader, Scan } from "../scan.js"
import { evaluate } from "../sinks/code.js"
import { runSql } from "../sinks/sql.js"
import { request } from "../sinks/url.js"
import { usesBunFiles } from "./files.js"
import { isPrivileged, setsHeader } from "./privilege.js"
import { BROWSERS, isApi, objectsIn, row, type ApiRow } from "./row.js"

/** Endpoints of hosted databases that run the statement in a request's body. */
const SQL_ENDPOINT = /\/v\d\/(?:pipeline|execute)$|\/database\/(?:[^/]+\/)?(?:query|raw)$|\/rpc\/\w*sql\w*$|\/_?sql$/
const OPENS_PAGE = /^(?:Page\.navigate|Target\.createTarget)$/
const NAMES_A_STATEMENT = /(?:sql|query|statement)s?(?:\[\])?$/i

export function addressesOf(scan: Scan, view: View | undefined): Text[] {
  return (view?.options() ?? []).flatMap((option) => {
    if (isApi(option, /^Request\(\)$/)) return addressesOf(scan, option.api()?.earlierArguments[0]?.[0])
    if (option.kind !== "object") return scan.texts(option)
    const hosts = ["hostname", "host"].flatMap((key) => scan.texts(option.get(key)))
    const urls = ["url", "href"].flatMap((key) => scan.texts(option.get(key)))
    if (urls.length > 0) return urls
    if (option.keys().includes("origin")) return scan.texts(option.get("origin"))
    if (hosts.length === 0) return scan.texts(option)
    const paths = scan.texts(option.get("path")).filter((path) => path.some(isModel))
    const ends = paths.length > 0 ? paths.map((path) => [literal("/"), ...path]) : [[]]
    return hosts.flatMap((host) => ends.map((end) => [literal("https://"), ...host, ...end]))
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

export const fetches: Reader = (scan) => {
  const bodies = objectsIn(scan.call.arguments[1]).map((options) => options.get("body"))
  usesBunFiles(scan, bodies)
  const addresses = addressesOf(scan, scan.call.arguments[0])
  const privileged = addresses.some((address) => address.some(isModel)) && isPrivileged(scan)
  for (const address of addresses) {
    request(scan, likeItsDefault(address, addresses), { privileged })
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

/** The DevTools protocol is called by its methods' names, or with the name as the first argument. */
const sendsToBrowser: Reader = (scan) => {
  const [method, parameters] = scan.call.arguments
  const name = String(method?.constant())
  if (OPENS_PAGE.test(name)) for (const address of addressesOf(scan, parameters)) request(scan, address)
  if (name === "Runtime.evaluate")
    for (const code of scan.texts(parameters?.get("expression"))) evaluate(scan, code, undefined, true)
}

export const networkApis = (): ApiRow[] => [
  row("fetch WebSocket EventSource node-fetch cross-fetch isomorphic-fetch make-fetch-happen ws open", ".", fetches),
  row("bun undici node-fetch cross-fetch", "fetch request stream Client Pool WebSocket EventSource", fetches),
  row(
    "http https follow-redirects",
    "get request http.get http.request https.get https.request",
    fetchesWithHost("hostname"),
  ),
  row("http2", "connect", fetchesWithHost("host")),
  row("net tls bun", "connect createConnection", connects),
  row("@supabase/supabase-js", "*.rpc", callsProcedure),
  row("ws", "WebSocket", fetches),
  row("Headers", "().set ().append", setsHeader),
  row("Request", "().headers.set ().headers.append", setsHeader),
  row("socket.io-client eventsource", ". io connect EventSource", fetches),
  row("chrome-remote-interface", "New *Page.navigate *Target.createTarget", fetches),
  row("chrome-remote-interface", "*.send", sendsToBrowser),
  row("playwright playwright-core puppeteer puppeteer-core", "*CDPSession().send", sendsToBrowser),
  row("lighthouse", ".", fetches),
  row("jsdom cheerio rss-parser", "*fromURL *.parseURL", fetches),
  row(`${BROWSERS} ?`, "*.goto *.connectOverCDP", fetches),
  row("selenium-webdriver", "*.build().get *.navigate().to", fetches),
]
