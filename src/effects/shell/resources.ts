import type { Text } from "../../evaluate/text.js"
import {
  canHold,
  canStartWith,
  constantOf,
  dropLead,
  HOLE,
  isModel,
  leadOf,
  literal,
  outline,
  slotsOf,
} from "../parts.js"
import type { Program, Role } from "../programs/program.js"
import type { Scan } from "../scan.js"
import { isJoinedToRoot, usePath } from "../sinks/path.js"
import { connect, request } from "../sinks/url.js"

/** A program as it was started. */
interface Started {
  readonly name: string
  readonly program: Program
  readonly words: readonly Text[]
}

const SCHEME = /^[\w+]+:\/\//
/** The names that stand for a standard stream. */
const STREAM = /^(?:-|pipe:\d?|\/dev\/\w+)$/
/** `user@host:path`, or a URL such as `rsync://host/path`. */
const REMOTE_FILE = /^(?:\w+:\/\/(?=[^/])|(?=[^/]+:))(?:[^/:@]*@)?([^/:]+)/
const FILE_MARKS = { body: /^@(?!-$)/, "form-field": /^[^=]*=[@<](?!-$)/ }

/** Follows a word that names a file, an address or a server. Other roles do nothing here. */
export function useResource(scan: Scan, role: Role, word: Text, started: Started): void {
  const { name, program, words } = started
  switch (role) {
    case "url":
      return request(scan, word, {
        program: name,
        privileged: words.some((each) => program.privileged?.test(outline(each))),
      })
    case "host":
      return connect(scan, word, "server", name)
    case "connection":
      return connect(scan, word, "database", name)
    case "remote":
      return SCHEME.test(leadOf(word)) ? connect(scan, word, "server", name) : undefined
    case "endpoint":
      return callEndpoint(scan, word, name)
    case "link":
      return useResource(scan, isLink(word) ? "url" : "read", word, started)
    case "body":
    case "form-field": {
      const mark = FILE_MARKS[role].exec(leadOf(word))?.[0]
      return mark ? useResource(scan, "read", dropLead(word, mark.length), started) : undefined
    }
    case "copy-from":
    case "copy-to":
      return copy(scan, role === "copy-from" ? "read" : "write", word, started)
    case "filtered":
      return isJoinedToRoot(word) || /^[^=]*\//.test(leadOf(word))
        ? useResource(scan, "read", word, started)
        : undefined
    case "read":
    case "write":
    case "log":
    case "delete":
      if (STREAM.test(constantOf(word) ?? "")) return
      return usePath(scan, word, {
        access: role === "log" ? "write" : role,
        program: name,
        recursive: role === "delete",
      })
  }
}

function copy(scan: Scan, access: "read" | "write", word: Text, started: Started): void {
  const host = REMOTE_FILE.exec(outline(word))?.[1]
  if (host)
    return request(scan, [host.includes(HOLE) ? { kind: "opaque" } : literal(`ssh://${host}/`)], {
      program: started.name,
    })
  // A word that the model starts may be an option or name a host, and is judged as an option.
  if (word[0] && !isModel(word[0])) useResource(scan, access, word, started)
}

function callEndpoint(scan: Scan, word: Text, program: string): void {
  const [first] = slotsOf(word, "url")
  if (!first) return
  const isWhole = first.before === "" || SCHEME.test(first.before)
  const address: Text = isWhole ? word : [{ kind: "opaque" }, literal("/"), ...word]
  request(scan, address, { program, form: "relative", privileged: true })
}

function isLink(word: Text): boolean {
  const [first] = word
  if (!first || !isModel(first)) return /^\w+:\/\//.test(outline(word))
  return canHold(first, ":") && canStartWith(first, "hH")
}
