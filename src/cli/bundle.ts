import { join } from "node:path"
import type * as Actions from "./actions.js"
import type * as Explain from "./commands/explain.js"
import type { ExitCode } from "./terminal.js"

/** Loads the analysis, runs one of its actions, and sets the exit code. */
export async function withActions(run: (actions: typeof Actions) => ExitCode | Promise<ExitCode>): Promise<void> {
  const { Loader } = require("./loader.js") as typeof import("./loader.js")
  const { tuneV8 } = require("./v8-tuning.js") as typeof import("./v8-tuning.js")
  tuneV8()
  const loader = new Loader()
  const actions = loader.load(join(__dirname, "actions.js")) as typeof Actions
  process.exitCode = await run(actions)
  loader.save(actions.workload())
}

/** The rules' help, which is bundled apart so that it starts without the analysis. */
export function loadExplain(): typeof Explain {
  return require(join(__dirname, "explain.js")) as typeof Explain
}
