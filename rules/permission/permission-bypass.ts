import type { Project } from "../../src/facts/project.js"
import { startOf, type Note } from "../../src/facts/source.js"
import { findBypasses, isStandard, type Bypass, type Detour } from "../../src/policy/bypasses.js"
import { groupsOf, unique, type Group } from "../../src/policy/groups.js"
import { closeBypass } from "../../src/policy/mends/close-routes.js"
import { curesFor } from "../../src/policy/routes/cures.js"
import { keyOfRoute, spanOf, type Route } from "../../src/policy/routes/index.js"
import { identityOf } from "../../src/policy/rulebook.js"
import { capitalised, ruleName, who } from "../../src/policy/wording.js"
import { remember } from "../../src/util/remember.js"
import { editAt } from "../edits.js"
import { soleRewrite } from "../flow/edits.js"
import type { Report, Rule, RuleContext } from "../rule.js"
import { permission, permissionWithAgents } from "./examples.js"

const MOST_CURES = 3

export const permissionBypass: Rule = {
  id: "permission-bypass",
  family: "permission",
  level: "warning",
  summary: "A deny or ask holds for its own tool, but another route gives the same result with no prompt.",
  help: {
    why: [
      "A rule binds one tool, and a model that is refused tries another. These routes are checked for every agent:",
      [
        "- a shell that is open, or an allowed command that does the same: `cat *` reads a denied file, and `echo *` writes one;",
        "- an allow-list entry that starts any program, such as `find *`, `git *` or `node *`;",
        "- the `grep` tool, which prints lines of files that `read` denies;",
        "- a custom tool that gives the model a shell, any URL, or any path, even if only inside the project;",
        "- on OpenCode 1.x, `@path` in a `task` prompt, which hands any file to the subagent;",
        "- a subagent, which does not inherit its caller's rules. One that a rule allows by name counts as a choice.",
      ].join("\n"),
      "A deny-list in an otherwise open shell is not reported, although `env rm` gets past `rm *`: take such a list as a guard against slips only. An `ask` is a note where only the open shell, `grep` or a subagent gets round it.",
    ].join("\n\n"),
    fix: 'Close each route in the finding\'s related locations. Start the shell\'s rules with `"*": "ask"`, and allow exact commands rather than a program with a star. A custom tool need not be denied if its arguments are limited, or if it asks. In place of an `ask` for `task`, you can deny it and allow the subagents that are needed by name. If the rule is only meant to steer the model, suppress the finding with that reason.',
  },
  examples: {
    bad: permission(`"read": { "*.env": "deny" }`, `"grep": "ask"`, `"bash": { "*": "ask", "cat *": "allow" }`),
    good: permissionWithAgents(
      [
        `"read": { "*.env": "deny" }`,
        `"grep": "ask"`,
        `"task": "ask"`,
        `"bash": { "*": "ask", "cat README.md": "allow" }`,
      ],
      { plan: `"task": { "general": "deny" }`, explore: `"task": "deny"` },
    ),
  },
  cwe: 424,
  securitySeverity: 6.5,
  precision: "high",
  check(project, context) {
    const fixes = new Map<string, Report["fix"]>()
    return Array.from(findBypasses(project), (bypass) => {
      const found = report(project, bypass, context)
      // A note is about an ask that may never have been meant to confine the model, so nothing is changed for it.
      if (found.level === "note") return found
      const same = JSON.stringify([found.clearedBy, bypass.rule.agent, bypass.rule.action])
      return { ...found, fix: remember(fixes, same, () => closeBypass(project, bypass)) }
    })
  },
}

function report(project: Project, { rule, detours }: Bypass, context: RuleContext<unknown>): Report {
  const agentsWith = (same: readonly Detour[]): string => who(project, unique(same.map(({ agent }) => agent.name)))
  const opening = (same: Group<Detour>): Note => {
    const [{ route }] = same
    const span = spanOf(route)
    const subject = span ? capitalised(agentsWith(same)) : `By default, ${agentsWith(same)}`
    return { span: span ?? rule.span, message: `${subject} can ${route.how}` }
  }
  const ways = groupsOf(detours, ({ route }) => route.how)
  const [{ route: first, agent }] = detours
  const others = ways.length > 1 ? ` (one of ${ways.length} routes)` : ""
  const routes = detours.map(({ route }) => route)
  const cures = curesFor(project, routes, (span) => context.place(span, rule.span), rule.agent ? agent : undefined)
  const shown = cures.length > MOST_CURES ? [...cures.slice(0, MOST_CURES - 1), "close the other routes"] : cures
  // What is inherited is closed where the bypassed rule stands, and so apart for each agent.
  const closing = (route: Route): string => {
    const scope = [startOf(rule.span.file), rule.agent ?? ""] as const
    if (route.kind === "tool") return editAt("tighten", ...scope, route.tool.id)
    const { span, agent: owner, pattern } = route.rule
    if (span && (owner !== undefined || rule.agent === undefined)) return editAt("tighten", span)
    return editAt("tighten", ...scope, keyOfRoute(project, route), pattern)
  }
  return {
    span: rule.span,
    message: `The ${ruleName(rule)} can be bypassed: with no prompt, ${agentsWith(ways[0] ?? [])} can ${first.how}${others}.`,
    advice: `${capitalised(shown.join("; "))}.`,
    identity: identityOf(rule),
    clearedBy: [unique(routes.map(closing)).sort().join(), ...editOfCode(routes)],
    related: ways.flatMap((way) => groupsOf(way, ({ route }) => spanOf(route)).map(opening)),
    // An ask often serves to review the work, and not to confine the model.
    ...(rule.action === "ask" && routes.every(isStandard) && { level: "note" }),
  }
}

/** Where one flawed command line is the only route, mending it closes the route too. */
function editOfCode(routes: readonly Route[]): string[] {
  const [tool, ...others] = unique(routes.map((route) => (route.kind === "tool" ? route.tool : undefined)))
  return tool && others.length === 0 ? soleRewrite(tool, tool.behaviour.effects) : []
}
