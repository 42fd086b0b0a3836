import type { Project } from "../../src/facts/project.js"
import { findBypasses, type Bypass } from "../../src/policy/bypasses.js"
import { groupsOf, unique } from "../../src/policy/groups.js"
import { identityOf } from "../../src/policy/rulebook.js"
import { agentList, callText, capitalised, HAPPENS, wordList } from "../../src/policy/wording.js"
import type { Report, Rule } from "../rule.js"
import { permission } from "./examples.js"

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
        "- a custom tool that gives the model a shell, any path or any URL;",
        "- a subagent, which does not inherit its caller's rules. One that a rule allows by name counts as a choice.",
      ].join("\n"),
      "A deny-list in an otherwise open shell is not reported, although `env rm` gets past `rm *`: take such a list as a guard against slips only.",
    ].join("\n\n"),
    fix: 'Close each route in the finding\'s related locations. Start the shell\'s rules with `"*": "ask"`, and allow exact commands rather than a program with a star. If the rule is only meant to steer the model, suppress the finding with that reason.',
  },
  examples: {
    bad: permission(`"read": { "*.env": "deny" }`, `"grep": "ask"`, `"bash": { "*": "ask", "cat *": "allow" }`),
    good: permission(
      `"read": { "*.env": "deny" }`,
      `"grep": "ask"`,
      `"bash": { "*": "ask", "cat README.md": "allow" }`,
    ),
  },
  cwe: 424,
  securitySeverity: 6.5,
  precision: "high",
  check: (project) => Array.from(findBypasses(project), (bypass) => report(project, bypass)),
}

function report({ opencode }: Project, { rule, detours }: Bypass): Report {
  const routes = groupsOf(detours, ({ route }) => route.how).map((same) => ({
    ...same[0].route,
    span: same.find(({ route }) => route.span)?.route.span,
    who: agentList(unique(same.map(({ agent }) => agent.name))),
  }))
  const [{ key, input, route }] = detours
  const cures = unique(routes.map(({ cure }) => cure))
  const shown =
    cures.length > MOST_CURES ? [...cures.slice(0, MOST_CURES - 1), "close the other related routes"] : cures
  const more =
    routes.length > 1
      ? ` There ${routes.length > 2 ? `are ${routes.length - 1} more routes` : "is one more route"}.`
      : ""
  return {
    span: rule.span,
    message: `${capitalised(callText(opencode, key, input))} ${HAPPENS[rule.action]}, but with no prompt ${routes[0]?.who ?? ""} can ${route.how}.${more}`,
    advice: `${capitalised(wordList(shown))}.`,
    identity: identityOf(rule),
    related: routes.map(({ span, who, how }) => ({
      span: span ?? rule.span,
      message: `${span ? capitalised(who) : `By default, ${who}`} can ${how}`,
    })),
  }
}
