import type { OpaquePart, Text } from "../../evaluate/text.js"
import { constantOf, HOLE, outline, sketch } from "../parts.js"
import { programName, programNamed } from "../programs/index.js"
import type { Role } from "../programs/program.js"
import type { Scan } from "../scan.js"
import { readArguments } from "./arguments.js"
import type { Command } from "./lex.js"

// What a download prints stands in shell text as an opaque part whose origin names the host. It travels through pipes,
// substitutions, variables and files as any other text does, and is noticed where a program takes it for code.

const ORIGIN = "download:"
const DOWNLOADERS = new Set(["curl", "wget"])
/** Programs whose output is still the downloaded script. */
const FILTERS = new Set(["cat", "tee", "base64", "gunzip", "gzip", "zcat", "xz", "tr", "sed", "tail"])
const MOST_FILTERS = 50
const VERIFIERS = /^(?:sha\d*sum|b2sum|gpgv?|cosign|minisign)$/
const TAKES_CODE = /^(?:shell|shell-script|code|code-script|source|script|\w+-line)$/
const POWERSHELL_DOWNLOAD = /\b(?:irm|iwr|Invoke-RestMethod|Invoke-WebRequest|DownloadString)\b/i
const POWERSHELL_RUN = /\b(?:iex|Invoke-Expression)\b/i
/** One-liners for Python, Ruby and Node, as in `exec(urlopen(…).read())` and `fetch(…).then(…).then(eval)`. */
const EVALUATES_DOWNLOAD =
  /(?<![\w.])(?:exec|eval)[( ]+(?:await |\()*[\w.:()'"]*\b(?:urlopen|requests\.get|HTTP\.get|URI\.open|fetch)\b|\bfetch\(.*\.then\(eval\)/
const LONGEST_ONE_LINER = 2000

/** Whether a host name is this machine. */
export const isLoopback = (host: string): boolean =>
  /^(?:(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|host\.docker\.internal)$/.test(host)

/** The host of an address, which may lack its scheme. It is empty where the text does not fix it. */
function hostIn(address: string): string {
  const host = /^(?:\w+:\/\/)?(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]+)/.exec(address)?.[1] ?? ""
  return host.includes(HOLE) ? "" : host.toLowerCase()
}

export const downloadFrom = (address: string): OpaquePart => ({ kind: "opaque", api: ORIGIN + hostIn(address) })

interface Download {
  readonly content: OpaquePart
  /** Where it is saved. Without one, it is printed. */
  readonly file?: string
}

function downloadOf({ words }: Command): Download | undefined {
  const start = words.findIndex((word) => !/^(?:sudo|env|command|exec|-\w+)$/.test(constantOf(word) ?? ""))
  const name = programName(words[start] ?? []) ?? ""
  const program = DOWNLOADERS.has(name) ? programNamed(name) : undefined
  if (!program) return undefined
  const found = readArguments(name, program, words.slice(start + 1))
  const address = outline(found.find(({ role }) => role === "url")?.word ?? [])
  if (!address || isLoopback(hostIn(address))) return undefined
  const output = found.find(({ role }) => role === "write")?.word
  const keepsName = name === "wget" || words.some((word) => /^(?:-\w*O\w*|--remote-name)$/.test(outline(word)))
  const file = output ? sketch(output) : keepsName ? /[^/]*$/.exec(address.replace(/[?#].*/s, ""))?.[0] : undefined
  const content = downloadFrom(address)
  return file === "-" || file === "/dev/stdout" ? { content } : { content, file }
}

/** The download that a command prints, if it prints one. */
export function printedDownload(command: Command | undefined): OpaquePart | undefined {
  let source = command
  for (let left = MOST_FILTERS; left > 0 && source && FILTERS.has(programName(source.words[0] ?? []) ?? ""); left--)
    source = source.pipedFrom
  const download = source && downloadOf(source)
  return download?.file === undefined ? download?.content : undefined
}

export const isDownload = (text: Text): boolean =>
  text.some((part) => part.kind === "opaque" && part.api?.startsWith(ORIGIN))

/** Remembers a download that a command saves, until its checksum or signature is verified. */
export function noteSavedDownload({ memory: { written } }: Scan, command: Command): void {
  if (VERIFIERS.test(programName(command.words[0] ?? []) ?? "")) {
    for (const [file, texts] of written) if (texts.some(isDownload)) written.delete(file)
    return
  }
  const download = downloadOf(command)
  const redirect = command.redirects.find(({ writes, target }) => writes && !outline(target).startsWith("/dev/"))
  const file = download?.file ?? (redirect && sketch(redirect.target))
  if (!download || !file) return
  for (const name of [file, `./${file}`, file.replace(/^\.\//, "")]) written.set(name, [[download.content]])
}

function hostOfCode(role: Role, word: Text): string | undefined {
  const [first] = word
  if (first?.kind === "opaque" && first.api?.startsWith(ORIGIN)) return first.api.slice(ORIGIN.length)
  const text = outline(word)
  if (role === "script" || role === "source") return /^https?:\/\//.test(text) ? hostIn(text) : undefined
  const runsDownload =
    role === "powershell-line"
      ? POWERSHELL_DOWNLOAD.test(text) && POWERSHELL_RUN.test(text)
      : role.startsWith("code") && EVALUATES_DOWNLOAD.test(text.slice(0, LONGEST_ONE_LINER))
  return runsDownload ? hostIn(/https?:\/\/[^\s'")]+/.exec(text)?.[0] ?? "") : undefined
}

/** Records that a program takes a download for its code, and says whether it does. */
export function runsDownload(scan: Scan, role: Role, word: Text): boolean {
  const host = TAKES_CODE.test(role) ? hostOfCode(role, word) : undefined
  if (host === undefined || isLoopback(host) || word.some(({ kind }) => kind === "model")) return false
  Object.assign(scan.act("code", [], host || undefined), { downloaded: true })
  return true
}
