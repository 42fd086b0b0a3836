import { readFileSync } from "node:fs"
import { join } from "node:path"
import { parse } from "yaml"
import { REPOSITORY } from "../support/index.js"
import type { Repository } from "./repository.js"

const action = parse(readFileSync(join(REPOSITORY, "action.yml"), "utf8"))

export const STEPS = action.runs.steps

/** Runs a step of action.yml as a runner would: its own script, with the inputs in its environment. */
export function runStep(
  step,
  checkout: Repository,
  actionPath: string,
  inputs: Record<string, string>,
  targetBranch = "",
) {
  const evaluate = (text: string) =>
    text
      .replace("${{ github.action_path }}", () => actionPath)
      .replace(/^\$\{\{ .* github\.base_ref .* \}\}$/, () => targetBranch)
      .replace(/^\$\{\{ inputs\.([\w-]+) \}\}$/, (_, name) => inputs[name] ?? action.inputs[name].default)
  const env = Object.fromEntries(Object.entries<string>(step.env ?? {}).map(([name, text]) => [name, evaluate(text)]))
  const folder = evaluate(step["working-directory"] ?? ".")
  return checkout.run(`cd "$FOLDER"\n${step.run}`, { ...env, FOLDER: folder, GITHUB_ACTION_PATH: actionPath })
}
