import { dirname } from "node:path"
import type { Project } from "../../src/facts/project.js"
import { unique } from "../../src/policy/groups.js"
import { findSelfModification, type SelfModification } from "../../src/policy/self-modification.js"
import { capitalised, code, codeList, ruleName, who } from "../../src/policy/wording.js"
import { relativePath } from "../../src/workspace/paths.js"
import type { Report, Rule } from "../rule.js"
import { permission } from "./examples.js"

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
    fix: "End the rules under `edit` with an `ask` or a `deny` for OpenCode's own files. A star also matches slashes, so `*opencode.json*` and `*.opencode/*` cover every folder. A top-level `ask` also outranks the built-in `deny` of `plan` and `explore`, so put it under the agents that edit if those two must stay read-only.",
  },
  examples: {
    bad: permission(`"bash": "ask"`),
    good: permission(`"bash": "ask"`, `"edit": { "*opencode.json*": "ask", "*.opencode/*": "ask" }`),
  },
  cwe: 732,
  securitySeverity: 4,
  precision: "very-high",
  check(project) {
    const found = findSelfModification(project)
    return found ? [report(project, found)] : []
  },
}

function report(project: Project, { restriction, agents, files, allowedBy }: SelfModification): Report {
  const paths = files.map((file) => relativePath(project.layout.root, file))
  const [first = ""] = paths
  const subject = who(
    project,
    agents.map(({ name }) => name),
  )
  const patterns = unique(["*opencode.json*", "*.opencode/*", ...paths.flatMap(patternFor)])
  const place = allowedBy?.agent === undefined ? "" : ` of the agent ${code(allowedBy.agent)}`
  return {
    span: restriction.span,
    message: `${capitalised(subject)} can write ${code(first)} with no prompt, and so get past the ${ruleName(restriction)} when the project next loads.`,
    advice: `End the \`edit\` rules${place} with an \`ask\` for each of ${codeList(patterns)}.`,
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
