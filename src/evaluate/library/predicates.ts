import { charsOf, WORD_CHARS } from "../charset.js"
import { concat } from "../domain/concat.js"
import { ALWAYS, type Constraints, NOTHING } from "../domain/constraints.js"
import { judge, MAYBE, narrows, type Outcomes, verdict } from "../domain/outcomes.js"
import { refreshUnder } from "../domain/refresh.js"
import { type Call, NULL, UNDEFINED, UNKNOWN } from "../domain/values.js"
import { callAt, spanAt } from "../machine.js"
import { exclusive } from "../runtime/flags.js"
import { toText } from "../runtime/to-text.js"
import type { Functions, LibraryFunction } from "./arguments.js"
import { resolvedPath } from "./paths.js"
import { startsWith } from "./text/tests.js"

const showing = ({ args }: Call, known: Constraints): Outcomes =>
  judge(args[0] ?? UNDEFINED, (value) => (value.kind === "taint" ? narrows(value, known, NOTHING) : MAYBE))

/** Starts with a letter or a digit, and has no other punctuation than this. */
const token = (punctuation: string): Constraints => ({
  alphabet: WORD_CHARS | charsOf(punctuation),
  first: WORD_CHARS | (charsOf(punctuation) & charsOf(":")),
  noParentSegment: true,
})

const admits =
  (known: Constraints): LibraryFunction =>
  (_, call) =>
    verdict(showing(call, known))

const validVersion: LibraryFunction = (machine, call) => {
  const outcomes = showing(call, token(".+-"))
  return verdict(
    exclusive(outcomes),
    refreshUnder(toText(machine, call.args[0] ?? UNDEFINED), outcomes.yes ?? ALWAYS),
    NULL,
  )
}

/** Well-known tests of a text, by what they admit. */
export const predicateFunctions = (): Functions => ({
  "fs.existsSync fs-extra.existsSync fs-extra.pathExistsSync": (_, call) =>
    verdict(showing(call, { checks: [{ kind: "exists", span: spanAt(call), matched: true }] })),
  "net.isIP net.isIPv4 net.isIPv6 validator.isIP": admits(token(".:%")),
  "uuid.validate validator.isUUID validator.isSlug": admits(token("-")),
  "validator.isAlpha validator.isAlphanumeric validator.isHexadecimal": admits(token("")),
  "validator.isFQDN validator.isSemVer": admits(token(".+-")),
  "validator.isInt validator.isNumeric validator.isPort": admits({ chosen: true }),
  "is-path-inside path-is-inside": (machine, call) => {
    const [child = UNKNOWN, folder = UNKNOWN] = call.args.map((path) => resolvedPath(machine, callAt(call, [path])))
    return verdict(startsWith(child, concat(folder, "/"), call))
  },
  "semver.valid": validVersion,
})
