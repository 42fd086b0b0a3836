import type { Text } from "../../evaluate/text.js"
import { denies, failedGuard, type Attempt } from "../guards.js"
import { canHold, canStartWith, isModel, outline, slotsOf, type Slot } from "../parts.js"
import type { Action, Scan } from "../scan.js"

/** The name of a header, a parameter or a variable that holds a credential. */
export const CREDENTIAL = /auth|token|key\b|secret|passw|cookie|session|signature|credential/i

const ATTEMPTS: readonly Attempt[] = [
  {
    is: (check, operand) => (denies(check) || check.kind === "replace") && /\.\\?\./.test(operand),
    name: "The handling of `..`",
    flaw: "misses `%2e%2e`, which means the same in a URL",
  },
  {
    is: (check, operand) => (denies(check) || check.kind === "replace") && operand.includes("/"),
    name: "The handling of `/`",
    flaw: "misses the backslash, which means the same in a URL",
  },
]

/** Reports model text that can climb out of the path of a request, where the request is worth redirecting. */
export function exposeUrlPath(scan: Scan, action: Action, url: Text, program?: string, privileged?: boolean): void {
  if (!privileged && !holdsCredential(url)) return
  for (const slot of slotsOf(url, "url")) {
    if (isInIntendedPath(slot) && (climbs(slot, program) || isSegmentOfPath(slot, url)))
      scan.expose(action, slot.part, { kind: "url-path", program }, failedGuard(slot.part, ATTEMPTS))
  }
}

function holdsCredential(url: Text): boolean {
  const written = outline(url)
  const parameters = written.match(/(?<=[?&])[\w-]+(?==)/g) ?? []
  return (
    /^\w+:\/\/[^/]*@/.test(written) ||
    parameters.some((name) =>
      /^(?:\w*[_-]?(?:api_?key|secret)|(?:access_|private_|auth_?)?token|key|auth)$/i.test(name),
    ) ||
    url.some((part) => part.kind === "opaque" && /\.\w*(?:TOKEN|KEY|SECRET)$/.test(part.api ?? ""))
  )
}

/** Where the model writes the whole path, the code has no path in mind that it could leave. */
function isInIntendedPath({ before, after }: Slot): boolean {
  const path = /^(?:[^/]*:\/\/)?[^/]*(\/.*)$/s.exec(before)?.[1]
  if (path === undefined || /[?#]|:\/\/[^/]*$/.test(before)) return false
  return /\w/.test(path) || /^[^?#]*\/\w/.test(after)
}

/** The URL standard reads `\` as `/` and `%2e` as `.`, and drops tabs. A path that it has parsed has no `..` left. */
function climbs({ part }: Slot, program: string | undefined): boolean {
  if (part.piece === "/pathname" || !canHold(part, program ? "/" : "/\\")) return false
  return canHold(part, "%") || (canHold(part, ".") && (!part.limits.noParentSegment || canHold(part, "\t\n")))
}

/** A path that is encoded segment by segment and joined again keeps every `..`. */
function isSegmentOfPath({ part, before, after }: Slot, url: Text): boolean {
  const isRepeated = url.filter((other) => isModel(other) && other.argument === part.argument).length > 1
  const isCut = part.piece === "/first" || part.argument.endsWith("[]")
  const isSegment = before.endsWith("/") && after.startsWith("/")
  return isRepeated && isCut && isSegment && canStartWith(part, ".") && !part.limits.noParentSegment
}
