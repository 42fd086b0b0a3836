import { readFileSync } from "node:fs"
import { join } from "node:path"
import { create, say } from "./create.js"

const WORKFLOW = ".github/workflows/opencode-lint.yml"
const EXAMPLE = "../examples/github-workflow.yml"
const PLACEHOLDER = "YOUR-ORG/opencode-lint@YOUR-COMMIT"

/** Writes the example workflow. `action` names the team's own copy of the linter on GitHub. */
export function addWorkflow(root: string, action = PLACEHOLDER): void {
  const text = readFileSync(join(__dirname, EXAMPLE), "utf8").replace(PLACEHOLDER, () => action)
  if (create(root, join(root, WORKFLOW), text) && action === PLACEHOLDER) {
    say(`  In it, replace ${PLACEHOLDER} with your copy of the linter on GitHub.`)
  }
}
