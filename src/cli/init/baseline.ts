import { resolve } from "node:path"
import { baselineOf } from "../../engine/baselines.js"
import { lint, prepare } from "../../engine/lint.js"
import { count } from "../../report/summary.js"
import { exists } from "../../workspace/discovery.js"
import { UsageError } from "../../workspace/errors.js"
import { withProgress } from "../progress.js"
import { nameOf } from "../terminal.js"
import { say, sayKept } from "./create.js"

/** Records the findings of the whole repository, unless it has a baseline. */
export function addBaseline(root: string): void {
  const options = { cwd: root, allowEmpty: true, updateBaseline: true }
  const { workspace, layouts } = prepare(options)
  if (layouts.length === 0) return say("There are no OpenCode files yet, so no baseline is needed.")
  const present = layouts.map((layout) => baselineOf(workspace, layout).file).find(exists)
  if (present) return sayKept(present)

  const { baselines, failures } = withProgress((listeners) => lint({ ...options, ...listeners }))
  const causes = failures.map(({ project, message }) => `${project}: ${message}`)
  if (causes.length > 0) throw new UsageError("No baseline was written.", causes)
  for (const { file, accepted } of baselines) {
    say(`Created ${nameOf(resolve(root, file))} with ${count(accepted, "finding")}`)
  }
}
