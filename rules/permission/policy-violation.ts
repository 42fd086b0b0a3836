import { join } from "node:path"
import type { Project } from "../../src/facts/project.js"
import { startOf, type Span } from "../../src/facts/source.js"
import { findViolations, type Violation } from "../../src/policy/team/violations.js"
import { code, who } from "../../src/policy/wording.js"
import type { Report, Rule } from "../rule.js"
import { permission } from "./examples.js"

const POLICY = {
  ".opencode-lintrc.json": `{\n  "policy": {\n    "calls": { "bash": { "git push *": "deny" } }\n  }\n}\n`,
}

export const policyViolation: Rule = {
  id: "policy-violation",
  family: "permission",
  level: "error",
  summary: "An agent can do something that the team's policy does not accept.",
  help: {
    why: [
      "`policy` in the linter's config says what must need approval and what is forbidden. It is judged on what OpenCode really does for each agent, after all files, defaults and tool code are taken into account. A finding names the agent and the route, and sits on the line that decides.",
      "It cannot be suppressed with a comment. A command that is limited as the policy asks, but can be respelt in an otherwise open shell, is a warning. So is a file that only `@path` in a `task` prompt still reaches.",
    ].join("\n\n"),
    fix: "Make the change that the message names, or deny the tool. If the team accepts the behaviour, change the policy, for one agent where that is enough: add the program, host or tool to its list, or give the call `allow`.",
  },
  examples: {
    bad: { ...POLICY, ...permission(`"bash": { "*": "ask", "git push --force *": "deny" }`) },
    good: { ...POLICY, ...permission(`"bash": { "*": "ask", "git push *": "deny" }`) },
  },
  cwe: 284,
  securitySeverity: 8,
  precision: "high",
  check: (project, { policy }) =>
    policy ? findViolations(project, policy).map((found) => report(project, found)) : [],
}

function report(project: Project, violation: Violation): Report {
  const { entry, demand, agents, how, advice, cause, span, place, tool, mild } = violation
  const breach = agents.length > 0 ? `${who(project, agents)} can ${how}` : how
  const byDefault = agents.length > 0 && !span ? ", by OpenCode's default" : ""
  return {
    anchor: project.toolset.tools.find((one) => one.id === tool && one.span === span)?.wrapperSpan,
    span: span ?? place ?? placeForNewRules(project),
    message: `The policy ${demand} (${code(entry)}), but ${breach}${byDefault}.`,
    advice,
    identity: [entry, demand, ...cause],
    ...(tool !== undefined && { tools: [tool] }),
    ...(mild && { level: "warning" }),
  }
}

function placeForNewRules({ permissions: { files }, toolset, layout }: Project): Span {
  const file =
    files.findLast((path) => /\.jsonc?$/.test(path)) ?? files[0] ?? [...toolset.tools, ...toolset.skipped][0]?.span.file
  return startOf(file ?? join(layout.root, "opencode.json"))
}
