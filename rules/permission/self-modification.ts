import { dirname } from "node:path"
import type { Project } from "../../src/facts/project.js"
import { unique } from "../../src/policy/groups.js"
import { findSelfModification, mildestLimit, type SelfModification } from "../../src/policy/self-modification.js"
import { agentList, capitalised, code, ruleName, who, wordList } from "../../src/policy/wording.js"
import { relativePath } from "../../src/workspace/paths.js"
import type { Report, Rule } from "../rule.js"
import { permission, permissionWithAgents } from "./examples.js"

const OWN_FILES = ["*opencode.json*", "*.opencode/*"]
const ASK_FIRST = `"edit": { ${OWN_FILES.map((pattern) => `"${pattern}": "ask"`).join(", ")} }`

export const selfModification: Rule = {
  id: "self-modification",
  family: "permission",
  level: "note",
  summary: "A restricted agent may edit, with no prompt, the files that hold its restrictions.",
  help: {
    why: [
      "OpenCode does not protect its own files. An agent that must ask before each command can still rewrite `opencode.json`, change a tool or add a plugin, and what it wrote takes effect when the project next loads.",
      "The rule reports once for a project. It looks at the agents whose shell a rule closes, since one with an open shell can write any file whatever `edit` says. It tries the files that hold rules, tools and hooks, and a new file under `.opencode/plugins`.",
    ].join("\n\n"),
    fix: "For each agent that can edit, end its own rules under `edit` with an `ask` for OpenCode's own files. A star also matches slashes, so `*opencode.json*` and `*.opencode/*` cover every folder. Do not put the `ask` at the top level, where it would lift the built-in `deny` of `plan` and `explore`. Where it would lift a `deny` of your own, write `deny` in its place.",
  },
  examples: {
    bad: permission(`"bash": "ask"`),
    good: permissionWithAgents([`"bash": "ask"`], { build: ASK_FIRST, general: ASK_FIRST }),
  },
  cwe: 732,
  securitySeverity: 4,
  precision: "very-high",
  check(project) {
    const found = findSelfModification(project)
    return found ? [report(project, found)] : []
  },
}

function report(project: Project, { restriction, agents, files, allowedBy, editors }: SelfModification): Report {
  const paths = files.map((file) => relativePath(project.layout.root, file))
  const [first = ""] = paths
  const subject = who(
    project,
    agents.map(({ name }) => name),
  )
  const patterns = unique([...OWN_FILES, ...paths.flatMap(patternFor)])
  const limit = mildestLimit(project, editors, patterns) === "ask" ? "an `ask`" : "a `deny`"
  const owners = agentList(editors.map(({ name }) => name))
  return {
    span: restriction.span,
    message: `${capitalised(subject)} can write ${code(first)} with no prompt, and so get past the ${ruleName(restriction)} when the project next loads.`,
    advice: `Under the ${owners}, not at the top level, end the \`edit\` rules with ${limit} for each of ${wordList(patterns.map(code))}.`,
    identity: [],
    related: allowedBy ? [{ span: allowedBy.span, message: "This rule allows the edit" }] : [],
  }
}

/** A config folder and a plugin package keep their tools outside `.opencode`. */
function patternFor(path: string): string[] {
  if (/opencode\.json|\.opencode\//.test(path)) return []
  const inside = path.replace(/^(?:\.\.\/)+/, "")
  return [dirname(inside) === "." ? `*${inside}` : `*${inside.replace(/\/.*/, "")}/*`]
}
