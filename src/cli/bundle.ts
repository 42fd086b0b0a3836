import { join } from "node:path"
import type * as Actions from "./actions.js"
import type { ExitCode } from "./terminal.js"

/** Loads the analysis, runs one of its actions, and sets the exit code. */
export function withActions(run: (actions: typeof Actions) => ExitCode): void {
  process.exitCode = run(require(join(__dirname, "actions.js")) as typeof Actions)
}
