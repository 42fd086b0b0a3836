import { posix } from "node:path"
import { textMatching } from "../../evaluate/replay/words.js"
import type { Arrival, Attack, Target } from "./attack.js"
import { placeOf } from "./folders.js"
import { framed, operandsOf } from "./frames.js"

const FILE = "outside"
/** The name is reserved, so no request can reach anyone. */
const HOST = "attacker.example"

const WAYS_OUT = ["../", "../../", "../../../", "/tmp/", "x/../../", "....//", "....//....//"]

/** The attacks that lead a path out of the folder that the code puts it in. */
export function pathAttacks({ effect, base, checks }: Target): Attack[] {
  const [intended = ""] = (base ?? effect.path ?? "").split("*")
  const folder = posix.dirname(placeOf(`${intended}x`))
  const works = ({ hazard, before }: Arrival): boolean =>
    hazard.kind === "path" &&
    // The system does not fold `notes-../..` away: it looks for a folder with that name.
    !/[^/]\.\.\//.test(before) &&
    !placeOf(before + FILE).startsWith(posix.join(folder, "/"))
  // `startsWith(root)` with no separator admits a sibling whose name starts with the folder's.
  const siblings = checks.flatMap(({ kind, on, operand = "" }) => {
    const name = kind === "prefix" && on === "resolved-path" ? /\/([\w.-]+)$/.exec(operand)?.[1] : undefined
    return name ? [`../${name}-private/`] : []
  })
  const direct = checks.filter(({ on }) => on !== "resolved-path")
  const isAbsolute = operandsOf(direct, "prefix").includes("/")
  return [...siblings, ...(isAbsolute ? ["/tmp/"] : WAYS_OUT)]
    .flatMap((way) => framed(way + FILE, direct))
    .map((sent) => ({ payload: FILE, sent, works }))
}

function callsHost({ hazard, before, after }: Arrival): boolean {
  const text = before + HOST + after
  const isBare = hazard.kind === "host" && (hazard.program ?? hazard.form === "server") && !text.includes("://")
  const address = isBare ? `https://${text}` : text
  return hazard.kind === "host" && URL.canParse(address) && `.${new URL(address).hostname}`.endsWith(`.${HOST}`)
}

/** The attacks that send a request to another host, with a trusted name as its subdomain, its user or its path. */
export function hostAttacks({ hazard, checks }: Target): Attack[] {
  if (hazard.kind !== "host" || hazard.form === "database") return []
  const expected = [
    ...(["prefix", "substring", "suffix"] as const).flatMap((kind) => operandsOf(checks, kind)),
    ...operandsOf(checks, "pattern").flatMap((pattern) => textMatching(pattern) ?? []),
  ]
  const disguised = expected
    .filter((text) => /\w\.\w/.test(text))
    .flatMap((text) => {
      const name = text.replace(/^\w+:\/\/|^\./, "")
      const scheme = /^\w+:\/\//.exec(text)?.[0] ?? "https://"
      return [`${scheme}${name}.${HOST}/`, `${scheme}${name}@${HOST}/`, `https://${HOST}/${text}`]
    })
  const [whole, inner] = [[`https://${HOST}/`], [HOST, `${HOST}/`, `.${HOST}/`, `@${HOST}/`, `//${HOST}/`]]
  const plain = hazard.whole && hazard.form !== "server" ? [...whole, ...inner] : [...inner, ...whole]
  return [...disguised, ...plain].map((sent) => ({ payload: HOST, sent, works: callsHost }))
}

/** The attacks that climb out of the path of a request. */
export const urlPathAttacks = ({ checks }: Target): Attack[] =>
  ["../", "%2e%2e/"].flatMap((way) =>
    framed(way + FILE, checks).map((sent) => ({
      payload: way + FILE,
      sent,
      works: ({ hazard, before }: Arrival) => hazard.kind === "url-path" && before.endsWith("/"),
    })),
  )
