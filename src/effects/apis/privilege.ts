import type { View } from "../../evaluate/view.js"
import { flat, flatMap } from "../../util/quick.js"
import { isModel, outline } from "../parts.js"
import type { Reader, Scan } from "../scan.js"
import { CREDENTIAL } from "../sinks/url-path.js"
import { isApi, objectsIn } from "./row.js"

const CHANGING_METHOD = /(?:^|\.)(?:post|put|patch|del|delete)$/i
const CREDENTIAL_OPTIONS = ["auth", "password", "token", "cookieJar", "httpCredentials"]

const isGiven = (view: View): boolean => view.options().some(({ kind }) => kind !== "undefined" && kind !== "null")

/** The options of a call, of the client that it is made on, and of a `Request` among its arguments. */
function settingsOf({ call }: Scan): View[] {
  const given = flatMap([...flat(call.earlierArguments), ...call.arguments], (view) => view.options())
  const ofRequests = flatMap(given, (view) =>
    isApi(view, /^Request\(\)$/) ? flat(view.api()?.earlierArguments ?? []) : [],
  )
  return flatMap([...given, ...ofRequests], objectsIn)
}

function holdsCredential(scan: Scan, headers: View): boolean {
  if (headers.kind === "object")
    return headers.keys().some((name) => CREDENTIAL.test(name) && isGiven(headers.get(name)))
  if (headers.kind === "array") return scan.texts(headers).some((text) => CREDENTIAL.test(outline(text)))
  if (isApi(headers, /^Headers\(\)$/)) {
    const initial = headers.api()?.earlierArguments[0]?.[0]?.options() ?? []
    return scan.memory.setsCredential === true || initial.some((view) => holdsCredential(scan, view))
  }
  // Headers that come from a package or a file are there for a reason.
  return headers.kind === "api" || headers.kind === "unknown"
}

/** Whether the request that a call makes carries a credential or changes data. */
export function isPrivileged(scan: Scan): boolean {
  const changes = (method: View): boolean =>
    scan.texts(method).some((text) => text.some(isModel) || CHANGING_METHOD.test(outline(text)))
  return (
    CHANGING_METHOD.test(scan.call.name) ||
    (scan.memory.setsCredential === true && scan.call.arguments.some((view) => isApi(view, /^Request\(\)$/))) ||
    settingsOf(scan).some(
      (settings) =>
        changes(settings.get("method")) ||
        CREDENTIAL_OPTIONS.some((name) => settings.keys().includes(name) && isGiven(settings.get(name))) ||
        (settings.keys().includes("headers") &&
          settings
            .get("headers")
            .options()
            .some((headers) => holdsCredential(scan, headers))),
    )
  )
}

/** Reads `headers.set(name, value)`. */
export const setsHeader: Reader = ({ call, memory }) => {
  if (CREDENTIAL.test(String(call.arguments[0]?.constant()))) memory.setsCredential = true
}
