import type { Project } from "../facts/project.js"
import { startOf } from "../facts/source.js"
import { findSecrets, type Secret } from "../opencode/secrets.js"
import { remember } from "../util/remember.js"

/** Replaces each character of a credential with `*`, so that columns stay right. */
export type Mask = (text: string) => string

/** A message may quote only the start of a secret. This much of it is enough to know it by. */
const HEAD_LENGTH = 12
const SHORTEST_PIECE = 6

/** A quoted string, with the name that it is given, if any. */
const QUOTED = /(?:(?<![\w-])([\w-]{1,60})["']?\s{0,9}[:=]\s{0,9})?(["'`])([^"'`\n]{1,500})\2/g

/** The fields of a result that hold no text of the project, or a path or an edit that must stay as it is. */
const VERBATIM = new Set("rule severity fingerprint file anchorFile project root edits excerpt".split(" "))

/** The credentials that the analysis has found in a project. */
export function knownSecrets(versions: readonly Project[]): Secret[] {
  return versions
    .flatMap(({ toolset, permissions, surfaces }) => [toolset.literals, permissions.literals, surfaces.literals])
    .flatMap(findSecrets)
}

/** Masks those credentials, which it looks for on first use. */
export function knownSecretsMask(versions: readonly Project[]): Mask {
  let mask: Mask | undefined
  return (text) => {
    mask ??= maskOf(piecesOf(knownSecrets(versions)))
    return mask(text)
  }
}

/** A copy of plain data with every text masked, so that a new field cannot leak what an old one hides. */
export function maskAll<Data>(data: Data, mask: Mask): Data {
  if (typeof data === "string") return mask(data) as Data
  if (typeof data !== "object" || data === null) return data
  if (Array.isArray(data)) return data.map((item: unknown) => maskAll(item, mask)) as Data
  const copy: Record<string, unknown> = {}
  for (const [key, value] of Object.entries(data)) copy[key] = VERBATIM.has(key) ? value : maskAll(value, mask)
  return copy as Data
}

/** For data that masking would spoil, such as an example with a token that the code compares an argument with. */
export function holdsSecret(data: object, mask: Mask): boolean {
  const text = JSON.stringify(data)
  return mask(text) !== text || JSON.stringify(maskAll(data, mask)) !== text
}

/** Looks only for the secrets whose start is in the text: a file of keys has as many findings to mask as keys. */
function maskOf(secrets: readonly string[]): Mask {
  if (secrets.length === 0) return (text) => text
  const byHead = new Map<string, string[]>()
  for (const secret of secrets) remember(byHead, secret.slice(0, HEAD_LENGTH), () => []).push(secret)
  const lengths = new Set(Array.from(byHead.keys(), (head) => head.length))
  return (text) => {
    const present = new Set<string[]>()
    for (const length of lengths) {
      for (let at = 0; at + length <= text.length; at++) {
        const alike = byHead.get(text.slice(at, at + length))
        if (alike) present.add(alike)
      }
    }
    return hide(text, [...present].flat())
  }
}

/** Masks what looks like a credential in text that was never parsed: a comment, or a file with a syntax error. */
export const maskApparentSecrets: Mask = (text) => {
  const quoted = Array.from(text.matchAll(QUOTED), ({ 1: name, 3: value = "", index }) => ({
    span: { file: "", start: index, end: index + value.length },
    text: value,
    name,
  }))
  return hide(text, piecesOf(findSecrets([{ span: startOf(""), text }, ...quoted])))
}

/** Each line of a key, as it reads and as it is written with escapes. */
function piecesOf(secrets: readonly Secret[]): string[] {
  const pieces = secrets
    .flatMap(({ text }) => text.split(/\s+/))
    .filter((piece) => piece.length >= SHORTEST_PIECE)
    .flatMap((piece) => [piece, JSON.stringify(piece).slice(1, -1)])
  return [...new Set(pieces)]
}

/** All are found before any is replaced, since two secrets may start alike. */
function hide(text: string, secrets: readonly string[]): string {
  const stretches = secrets.flatMap((secret) => [...occurrences(text, secret)]).sort((a, b) => a.start - b.start)
  let result = ""
  for (const { start, end } of stretches) result = (result + text.slice(result.length, start)).padEnd(end, "*")
  return result + text.slice(result.length)
}

function* occurrences(text: string, secret: string): Iterable<{ start: number; end: number }> {
  const head = secret.slice(0, HEAD_LENGTH)
  for (let start = text.indexOf(head); start >= 0;) {
    let end = start + head.length
    while (end - start < secret.length && text[end] === secret[end - start]) end++
    yield { start, end }
    start = text.indexOf(head, end)
  }
}
