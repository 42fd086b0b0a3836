import type { Fix } from "../fixes/fix.js"
import type { Hit } from "./run-rules.js"
import type { Analysis } from "./workspace.js"

/** The fix for a hit, unless it would change a file that the config leaves out. */
export function fixOf({ report, opencode }: Hit, { versions, fixer, config }: Analysis): Fix | undefined {
  const project = versions.find((version) => opencode.includes(version.opencode.major)) ?? versions[0]
  const fix = report.fix && fixer.plan(report.fix, project)
  return fix?.edits.some(({ span }) => config.ignores(span.file)) ? undefined : fix
}
