import { ALL_CHARS, charsOf } from "../../evaluate/charset.js"
import type { ModelPart, Text } from "../../evaluate/text.js"
import type { AddressForm } from "../../facts/tool.js"
import { allows, denies, failedGuard, quoting, type Attempt } from "../guards.js"
import { canHold, canStartWith, HOLE, isModel, outline, slotsOf, type Slot } from "../parts.js"
import type { Scan } from "../scan.js"
import { exposeUrlPath } from "./url-path.js"

const SCHEME = /^(?:[\w+.\uFFFC-]*:)?\/\//
const ENDS_HOST = "/?#\\"
const HOST_NAME = /[\w-]\\?\.[a-z\d]|localhost|::1|^\*|\/\/\*/i
const DOMAIN = /\w\.(?:com|org|net|io|dev|app|ai|co|internal|test|example)\/?$/i
const PRIVATE_ADDRESS = /localhost|\d\\?\.|::1|internal|local\b|metadata/i

const ATTEMPTS: readonly Attempt[] = [
  {
    is: (check) => allows(check) && check.on === "hostname",
    name: "The test of the host name",
    flaw: "looks at a part of it, so another domain that contains that part passes",
  },
  {
    is: (check, operand) =>
      allows(check) && (check.operand === undefined || (check.kind === "suffix" ? DOMAIN : HOST_NAME).test(operand)),
    name: quoting("The test", " for"),
    flaw: "looks at the URL as text, where the trusted name can be a subdomain, a user name or a path of another host",
  },
  {
    is: (check, operand) => denies(check) && (check.on === "hostname" || PRIVATE_ADDRESS.test(operand)),
    name: "The deny-list of hosts",
    flaw: "misses other names and spellings of the same addresses, and redirects to them",
  },
]

const REPARSED = {
  name: "The test of the parsed host",
  flaw: "does not hold for the raw text, in which the program does not end the host at a backslash",
}

const isReparsed = (part: ModelPart, program: string | undefined): boolean =>
  program !== undefined && part.limits.hostAsParsed === true && canHold(part, "\\") && canHold(part, "@")

export interface Requester {
  /** A program, unlike an API, takes an address with no scheme. */
  readonly program?: string
  readonly form?: AddressForm
  /** The request carries a credential or changes data. */
  readonly privileged?: boolean
}

export function request(scan: Scan, text: Text, { program, form, privileged }: Requester = {}): void {
  const takesBareHost = form ? form === "server" : program !== undefined
  const open = slotsOf(text, "url").filter(
    (slot) =>
      (!slot.part.limits.fixedHost || isReparsed(slot.part, program)) &&
      (form === "database" ? picksServer(slot) : picksHost(slot, takesBareHost)),
  )
  const actions = (open.length > 0 ? [undefined] : hostsOf(text)).map((host) => scan.act("network", [text], host))
  for (const action of actions) {
    for (const slot of open) {
      const { part, before } = slot
      scan.expose(
        action,
        part,
        {
          kind: "host",
          whole: before === "",
          program,
          form: form === "database" && namesServer(slot) ? "server" : form,
        },
        isReparsed(part, program)
          ? { ...REPARSED, span: part.trace().at(-1)?.span ?? scan.call.span }
          : failedGuard(part, ATTEMPTS),
      )
    }
    if (form !== "server" && form !== "database") exposeUrlPath(scan, action, text, program, privileged)
  }
}

/** Names a server or a database. Only model text makes that an effect worth listing. */
export function connect(scan: Scan, text: Text, form: AddressForm, program?: string): void {
  if (slotsOf(text, "url").length > 0) request(scan, text, { form, program })
}

/** Postgres lets `host=…` replace the server, both in the query of a URL and in a list of settings. */
function picksServer(slot: Slot): boolean {
  const { part, before } = slot
  if (before === "") return canHold(part, "=:/")
  const addsSetting = /^postgres\w*:|^\w+=/.test(before) && canHold(part, "=") && canHold(part, "?& ")
  return addsSetting || namesServer(slot)
}

const namesServer = (slot: Slot): boolean =>
  /\bhost=$/.test(slot.before) || (SCHEME.test(slot.before) && picksHost(slot, false))

function picksHost({ part, before, after }: Slot, bareHost: boolean): boolean {
  if (before === "") return bareHost || canHold(part, ":") || after.startsWith(":")
  const authority = before.replace(SCHEME, "")
  if (/[/?#&=]/.test(authority)) return false
  // The code ends the host with a domain of its own, or the text is a user name: it has to cut that off.
  if (/^[^/?#]*(?:@|\.[a-z])/i.test(after)) return canHold(part, ENDS_HOST)
  if (authority === "" || /[.@]$/.test(authority)) return true
  // Percent-encoded text after an address that is not known is a value in its path or its query.
  if (before === HOLE && !canHold(part, "@/")) return false
  const extendsHost = canStartWith(part, ALL_CHARS & ~charsOf(ENDS_HOST))
  return extendsHost && canHold(part, /:\d*$/.test(authority) ? "@" : "@.")
}

function hostsOf(text: Text): readonly (string | undefined)[] {
  const [first] = text
  if (first && isModel(first) && first.limits.hosts?.length) return first.limits.hosts
  const host = /^\w+:\/\/(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]+)/.exec(outline(text))?.[1]
  return [host?.includes(HOLE) ? undefined : host?.toLowerCase()]
}
