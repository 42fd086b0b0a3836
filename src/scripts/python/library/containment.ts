import type { Site } from "../../../evaluate/domain/code.js"
import { concat, isNormalized } from "../../../evaluate/domain/concat.js"
import { ALWAYS, type Constraints, isFinite, NOTHING } from "../../../evaluate/domain/constraints.js"
import type { Outcomes } from "../../../evaluate/domain/outcomes.js"
import { taintsInText } from "../../../evaluate/domain/text-taints.js"
import { allOf, mapOptions } from "../../../evaluate/domain/union.js"
import { SOME_STRING, stringOf, type Value } from "../../../evaluate/domain/values.js"
import { deriveText, structureLimits } from "../../../evaluate/library/text/parts.js"
import { startsWith } from "../../../evaluate/library/text/tests.js"
import { valuesIn } from "../runtime/kinds.js"
import type { Body, Python } from "../runtime/python.js"

/** `path.is_relative_to(folder)`. It compares the names as they stand, so it contains only a path that is resolved. */
export function isWithin(python: Python, path: Value, folder: Value, site: Site): Outcomes {
  const prefix = mapOptions(python.text(folder, site), (each) =>
    stringOf(each)?.endsWith("/") ? each : concat(each, "/"),
  )
  // A path is also relative to itself, which a test of the prefix would rule out.
  const { yes = ALWAYS, no = ALWAYS } = startsWith(path, prefix, site)
  return { yes, no }
}

/** `os.path.commonpath([root, path]) == root` contains a path that is resolved. */
export const commonPath: Body = (python, args) => {
  const paths = valuesIn(python.machine.array(python.items(args.first, args))).map((path) => python.text(path, args))
  const parts = paths.flatMap((path) => {
    const up = (known: Constraints): Constraints =>
      isFinite(known) && isNormalized(path) ? { contained: true } : NOTHING
    const derivation = { key: `commonpath ${isNormalized(path)}`, down: structureLimits, up }
    return taintsInText(path).map((taint) => deriveText(taint, derivation))
  })
  return parts.length ? allOf(parts) : SOME_STRING
}
