import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import {
  agentFile,
  ask,
  assert,
  config,
  expectMended,
  messages,
  permission,
  permissions,
  pluginFile,
  ruleList,
  SHELL,
  toolFile,
} from "./support.js"

const RULE = "ineffective-permission"
const WORK = 'writeFileSync("state.json", input);'
const asking = (body) => ({ ...permission({ ship: "ask" }), ...toolFile("ship", body) })
const GOOD = asking(ask("ship") + WORK)

it.each([
  ["never asks", WORK, "never calls `context.ask`"],
  ["does not await", ask("ship").replace("await ", "") + WORK, "Put `await` before the call."],
  ["swallows the refusal", `try { ${ask("ship")} } catch {} ${WORK}`, "catches the refusal"],
  ["asks too late", WORK + ask("ship"), "asks only after the work is done"],
  ["asks about nothing", ask("ship", "") + WORK, "asks about an empty list"],
  ["leaves fields out", `await context.ask({ permission: "ship", patterns: input }); ${WORK}`, "cannot show"],
  ["asks under another name", ask("release") + WORK, "asks under `release` instead"],
])("reports an ask for a tool that %s", (_, body, says) => {
  expectMended(RULE, { flawed: asking(body), says, level: "error", mended: GOOD })
})

it.each([
  {
    kind: "patterns for a tool that asks about a constant",
    flawed: { ...permission({ ship: { production: "deny" } }), ...toolFile("ship", ask("ship", '"*"') + WORK) },
    says: "asks about `*`, which the pattern cannot match",
    mended: { ...permission({ ship: { production: "deny" } }), ...toolFile("ship", ask("ship") + WORK) },
  },
  {
    kind: "a tool whose context goes to a package, more mildly",
    flawed: asking(`await (await import("approvals")).confirm(context); ${WORK}`),
    says: "in the code that could be followed",
    level: "warning",
    mended: GOOD,
  },
  {
    kind: "a narrow allow that brings a hidden tool back",
    flawed: { ...permission({ ship: { "*": "deny", staging: "allow" } }), ...toolFile("ship", WORK) },
    says: "offers the tool again",
    mended: { ...permission({ ship: "deny" }), ...toolFile("ship", WORK) },
  },
  {
    kind: "a deny of two stars, which does not hide",
    flawed: { ...permission({ ship: { "**": "deny" } }), ...toolFile("ship", WORK) },
    says: 'Hide the tool with `"ship": "deny"`',
    mended: { ...permission({ ship: "deny" }), ...toolFile("ship", WORK) },
  },
  {
    kind: "a catch-all ask",
    flawed: { ...permission({ "*": "ask" }), ...toolFile("ship", WORK) },
    says: "does not hold for `ship`",
    mended: { ...permission({ "*": "ask", ship: "allow" }), ...toolFile("ship", WORK) },
  },
  {
    kind: "an ask in an agent's front matter",
    flawed: { ...agentFile("ops", "permission:", "  sh*: ask"), ...toolFile("ship", WORK) },
    says: "never calls",
    mended: { ...agentFile("ops", "permission:", "  sh*: ask"), ...toolFile("ship", ask("ship") + WORK) },
  },
  {
    kind: "the rules of a replaced built-in",
    flawed: { ...permission({ bash: { "rm *": "deny" } }), ...toolFile("bash", SHELL) },
    says: "replaces the built-in",
    mended: { ...permission({ bash: { "rm *": "deny" } }), ...toolFile("bash", ask("bash") + SHELL) },
  },
  {
    kind: "the `edit` rules of a replaced `write`",
    flawed: { ...permission({ edit: "ask" }), ...toolFile("write", WORK) },
    says: 'permission: "edit"',
    mended: { ...permission({ edit: "ask" }), ...toolFile("write", ask("edit") + WORK) },
  },
  {
    kind: "a deny for `edit`, which a 2.x `write` survives",
    opencode: 2,
    flawed: { ...permissions(["edit", "*", "deny"]), ...pluginFile("write", SHELL) },
    says: "has no effect",
    mended: { ...permissions(["edit", "*", "deny"]), ...pluginFile("write", assert("edit") + SHELL) },
  },
  {
    kind: "a 2.x policy for a tool that never asserts",
    opencode: 2,
    flawed: { ...config({ policies: ruleList(["tool.use", "ship:*", "deny"]) }), ...pluginFile("ship", SHELL) },
    says: "never calls `ctx.permission.assert`",
    mended: {
      ...config({ policies: ruleList(["tool.use", "ship:*", "deny"]) }),
      ...pluginFile("ship", assert("ship") + SHELL),
    },
  },
  {
    kind: "an ask for a built-in that never prompts",
    opencode: 2,
    flawed: permissions(["execute", "*", "ask"]),
    says: "can only be hidden",
    mended: permissions(["execute", "*", "deny"]),
  },
])("reports $kind", (example) => expectMended(RULE, example))

it.each([
  ["a blanket deny", { ...permission({ ship: "deny" }), ...toolFile("ship", WORK) }],
  [
    "a blanket deny after a pattern",
    { ...permission({ ship: { staging: "ask", "*": "deny" } }), ...toolFile("ship", WORK) },
  ],
  ["an allow", { ...permission({ ship: "allow" }), ...toolFile("ship", WORK) }],
  ["a refusal that ends the call", asking(`try { ${ask("ship")} } catch { return "refused" } ${WORK}`)],
  ["an ask in a helper", asking(`const confirm = async () => { ${ask("ship")} }; await confirm(); ${WORK}`)],
  ["a dry run that needs no approval", asking(`if (input === "dry") return "nothing"; ${ask("ship")} ${WORK}`)],
  [
    "another name that prompts too",
    { ...permission({ ship: "ask", bash: "ask" }), ...toolFile("ship", ask("bash") + WORK) },
  ],
])("accepts %s", (_, files) => expect(messages(RULE, files)).toEqual([]))

it.each([
  ["an argument switches off", `if (!args.force) { ${ask("ship")} } ${WORK}`],
  ["an early branch gets past", `if (args.force) { ${SHELL} return "forced" } ${ask("ship")} ${SHELL}`],
  ["a second shell does without", `if (args.raw) return execSync(input).toString(); ${ask("ship")} ${WORK}`],
])("warns of an ask that %s", (_, body) => {
  expectMended(RULE, { flawed: asking(body), says: "asks only on some paths", level: "warning", mended: GOOD })
})

it.each([
  ["a dry run", `if (args.dry) return "would ship"; ${ask("ship")} ${WORK}`],
  ["a fixed look", `if (input === "status") return execSync("git status").toString(); ${ask("ship")} ${WORK}`],
  ["listed commands", `if (!["ls", "pwd"].includes(input)) { ${ask("ship")} } ${SHELL}`],
])("accepts an ask that is skipped for %s", (_, body) => expect(messages(RULE, asking(body))).toEqual([]))

it("covers all the rules of a key with one finding", () => {
  const files = { ...permission({ ship: { "*": "ask", live: "deny" } }), ...toolFile("ship", WORK) }
  expect(findingsOf(RULE, files).map(({ line, endLine }) => [line, endLine])).toEqual([[4, 5]])
})

it("does not take the `ask` of 1.x for one on 2.x", () => {
  const project = (body) => ({ ...permissions(["ship", "*", "ask"]), ...pluginFile("ship", body) })
  const flawed = project(ask("ship").replace("context.ask", "call.ask?."))
  const file = ".opencode/plugins/ship.js"
  flawed[file] = flawed[file].replace("{ sessionID, agent }", "call")
  expectMended(RULE, {
    opencode: 2,
    flawed,
    says: "never calls `ctx.permission.assert`",
    mended: project(assert("ship")),
  })
})
