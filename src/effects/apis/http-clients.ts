import type { Text } from "../../evaluate/text.js"
import type { View } from "../../evaluate/view.js"
import { flat, flatMap } from "../../util/quick.js"
import { canStartWith, isModel, leadOf, literal, outline } from "../parts.js"
import type { Reader, Scan } from "../scan.js"
import { request } from "../sinks/url.js"
import { addressesOf, fetches } from "./network.js"
import { isPrivileged } from "./privilege.js"
import { BROWSERS, objectsIn, row, type ApiRow } from "./row.js"

/** What a client does with an address and its base URL. */
type Joining =
  /** The base goes before any address. */
  | "prefixes"
  /** An address with a scheme takes the place of the base. */
  | "yields"
  /** As in `new URL(address, base)`, where `//` starts a host too. */
  | "resolves"

/** The address as it is called where it can name a host of its own. */
function withoutBase(address: Text, joining: Joining): Text | undefined {
  const [first, second] = address
  if (joining === "prefixes" || !first) return undefined
  if (/^\w+:\/\//.test(outline(address))) return address
  if (joining === "resolves") {
    const next = leadOf(address) === "/" ? second : undefined
    if (next && isModel(next) && canStartWith(next, "/\\\t\n")) return [literal("https://"), ...address.slice(1)]
    if (isModel(first) && canStartWith(first, "/\\")) return [literal("https://"), ...address]
  }
  return isModel(first) && canStartWith(first, "hH") ? address : undefined
}

function callWithBase(scan: Scan, given: View | undefined, bases: readonly (readonly [Text, Joining])[]): void {
  const privileged = isPrivileged(scan)
  for (const address of addressesOf(scan, given)) {
    for (const [base, joining] of bases) {
      const absolute = withoutBase(address, joining)
      const form = absolute && !/^\w+:\/\//.test(outline(address)) ? "relative" : undefined
      if (absolute) request(scan, absolute, { form, privileged })
      request(scan, [...base, literal("/"), ...address], { privileged })
    }
  }
}

/** A client whose options can hold a base URL under these keys. The first that is given decides. */
export const client =
  (joinings: Readonly<Record<string, Joining>>): Reader =>
  (scan) => {
    const { earlierArguments, arguments: values } = scan.call
    const settings = flatMap([...flat(earlierArguments), ...values], objectsIn)
    const isConfined = settings.some((options) => options.get("allowAbsoluteUrls").constant() === false)
    const bases = Object.entries(joinings).map(([key, joining]) =>
      flatMap(settings, (options) => scan.texts(options.get(key))).map(
        (base) => [base, isConfined ? "prefixes" : joining] as const,
      ),
    )
    const given = bases.find((list) => list.length > 0)
    return given ? callWithBase(scan, values[0], given) : fetches(scan)
  }

/** A client that is made from its base URL, as in `wretch(base)`. */
const madeFromBase: Reader = (scan) => {
  const bases = scan.texts(scan.call.earlierArguments[0]?.[0]).map((base) => [base, "prefixes"] as const)
  const [given] = scan.call.arguments
  return bases.length > 0
    ? callWithBase(scan, given?.kind === "object" ? given.get("path") : given, bases)
    : fetches(scan)
}

const VERBS = "get post put patch delete head options request stream ?"

/** The package and each of its exports, an instance of any depth, and the verbs of them all. */
const callsOf = (factories: string, ...exports: string[]): string =>
  [".", ...exports, ...factories.split(" ").map((name) => `*.${name}()`)]
    .map((callee) => `${callee} ${VERBS.replace(/\S+/g, callee === "." ? "$&" : `${callee}.$&`)}`)
    .join(" ")

export const httpClientApis = (): ApiRow[] => [
  row("axios redaxios", callsOf("create"), client({ baseURL: "yields" })),
  row("got got-scraping", `${callsOf("extend", "got", "gotScraping")} *.paginate`, client({ prefixUrl: "yields" })),
  row("ky", callsOf("extend create"), client({ prefixUrl: "prefixes", prefix: "prefixes", baseUrl: "resolves" })),
  row("ofetch", ". ofetch $fetch fetch *.create() *.raw *.native", client({ baseURL: "yields" })),
  row("wretch", ".", fetches),
  row("wretch", "*.url", madeFromBase),
  row("undici", "Client().request Pool().request", madeFromBase),
  row("superagent needle", `${VERBS} del`, fetches),
  row(
    BROWSERS,
    "*.goto *request*.get *request*.post *request*.put *request*.delete *request*.fetch",
    client({ baseURL: "resolves" }),
  ),
]
