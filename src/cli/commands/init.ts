import { join, resolve } from "node:path"
import { DEFAULT_CONFIG } from "../../config/config.js"
import { configLookup } from "../../config/load.js"
import { configJsonSchema } from "../../config/schema.js"
import { gitRootOf, ownerOf } from "../../workspace/discovery.js"
import { UsageError } from "../../workspace/errors.js"
import { deliverSignals } from "../../workspace/signals.js"
import { addBaseline } from "../init/baseline.js"
import { create, say } from "../init/create.js"
import type { InitFlags, Preset } from "../init/flags.js"
import { addHook } from "../init/hook.js"
import { addPolicy } from "../init/policy.js"
import { addWorkflow } from "../init/workflow.js"
import type { ExitCode } from "../terminal.js"

const CONFIG = ".opencode-lintrc.json"
const SCHEMA = ".opencode-lint.schema.json"

/** Sets up the repository that holds the working directory. It only adds files, so it can be run again. */
export async function runInit({ policy, hook, workflow, baseline }: InitFlags): Promise<ExitCode> {
  const gitRoot = gitRootOf(resolve("."))
  if (!gitRoot && (hook || workflow)) {
    throw new UsageError(`${hook ? "--hook" : "--workflow"} needs a git repository. Run \`git init\` first.`)
  }
  const root = gitRoot ?? ownerOf(resolve(".")) ?? resolve(".")
  addConfig(root, policy)
  if (policy) addPolicy(root, policy)
  if (hook) addHook(root, hook === true ? undefined : hook)
  if (workflow) addWorkflow(root, workflow === true ? undefined : workflow)
  await deliverSignals()
  if (baseline) addBaseline(root)
  return 0
}

function addConfig(root: string, preset?: Preset): void {
  const asJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`
  if (configLookup(root)(root) === DEFAULT_CONFIG) {
    create(
      root,
      join(root, CONFIG),
      asJson({ $schema: `./${SCHEMA}`, rules: {}, ignore: [], policy: preset && { extends: preset } }),
    )
  } else {
    say("Kept the config, which is there already.")
  }
  create(root, join(root, SCHEMA), asJson(configJsonSchema()))
}
