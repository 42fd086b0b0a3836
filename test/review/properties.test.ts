import fc from "fast-check"
import { expect, it } from "vitest"
import { stringify } from "yaml"
import { review } from "../../src/engine/review/index.js"
import { Workspace } from "../../src/engine/workspace.js"
import { isLooser, PLAIN_KEYS } from "../../src/policy/rulebook.js"
import { Repository } from "../adoption/repository.js"
import { ask, assert, pluginFile, ruleList, toolFile } from "../policy/support.js"
import { writeProject } from "../support/index.js"
import { apply } from "./support.js"

// The review is compared with asking, on both sides, what `can` asks about every short input.
const seeded = { seed: 16, numRuns: 60 }
const AGENTS = ["build", "plan", "general", "helper"]

const textsUpTo = (length) =>
  length === 0 ? [""] : ["", ...textsUpTo(length - 1).flatMap((rest) => [..."ab "].map((first) => first + rest))]
const INPUTS = [...textsUpTo(4), "a/b", "a.env", ".env", "a && b", "/a", "general", "helper"].filter((text) =>
  text.trim(),
)

const callsOf = (opencode) => [
  ...[opencode === 1 ? "bash" : "shell", "read", "skill", "deploy"].flatMap((tool) => INPUTS.map((it) => [tool, it])),
  ...["docs_a", "docs_b", "docs_ab", "webfetch", "edit"].map((tool) => [tool, "a"]),
]

const action = fc.constantFrom("allow", "ask", "deny")
const pattern = fc.oneof(
  fc.constant("*"),
  fc.constantFrom("a *", "a b *", "a b", "*.env"),
  fc.string({ unit: fc.constantFrom(..."ab**?"), minLength: 1, maxLength: 3 }),
)
const key = fc.constantFrom("bash", "bash", "bash", "read", "skill", "deploy", "*", "docs_*", "docs_a*", "edit")
const rule = fc.tuple(key, pattern, action)
const rules = fc.array(rule, { maxLength: 6 })
const setup = fc.record({ shared: rules, own: rules, asksUnder: fc.constantFrom("deploy", "deploy", "bash", "") })

/** Most changes are small: a rule is added, dropped, replaced or moved. */
const edit = fc.record({
  list: fc.constantFrom("shared", "shared", "own"),
  from: fc.nat(5),
  to: fc.nat(5),
  added: fc.option(rule),
  how: fc.constantFrom("add", "drop", "move", "code"),
})

function edited(project, { list, from, to, added, how }) {
  if (how === "code") return { ...project, asksUnder: ["deploy", "bash", ""][from % 3] }
  const changed = [...project[list]]
  const taken = how === "add" ? [] : changed.splice(from % Math.max(changed.length, 1), 1)
  changed.splice(to, 0, ...(how === "move" ? taken : added ? [added] : []))
  return { ...project, [list]: changed }
}

const named = (key, opencode) => (key === "bash" && opencode === 2 ? "shell" : key)

function blockOf(list, opencode) {
  if (opencode === 2) return { permissions: ruleList(...list.map(([key, ...rest]) => [named(key, 2), ...rest])) }
  const permission = {}
  for (const [key, pattern, action] of list) permission[key] = { ...permission[key], [pattern]: action }
  return { permission }
}

function settingsOf({ shared, own }, opencode) {
  const helper = { description: "Helps", mode: "all", ...blockOf(own, opencode) }
  const docs = { type: "local", command: ["docs-server"] }
  const rest =
    opencode === 1 ? { agent: { helper }, mcp: { docs } } : { agents: { helper }, mcp: { servers: { docs } } }
  return { ...blockOf(shared, opencode), ...rest }
}

function codeOf({ asksUnder }, opencode) {
  const asking = asksUnder && (opencode === 1 ? ask : assert)(named(asksUnder, opencode))
  return (opencode === 1 ? toolFile : pluginFile)("deploy", `${asking} execSync("make deploy")`)
}

const filesOf = (project, opencode) => ({
  "opencode.json": JSON.stringify(settingsOf(project, opencode)),
  ...codeOf(project, opencode),
})

function verdictsOf(files, opencode) {
  const workspace = new Workspace({ cwd: writeProject(files), opencode })
  const [{ access, permissions }] = workspace.analyse(workspace.projectAt(".")).versions
  const agentNamed = (name) => permissions.agents.find((agent) => agent.name === name)
  return (agent, tool, input) =>
    access[PLAIN_KEYS.includes(tool) ? "match" : "call"](agentNamed(agent), tool, input).action
}

function reviewed(before, after, opencode) {
  const repository = new Repository(before)
  repository.commit()
  return review("HEAD", { cwd: apply(repository, after).root, opencode })
}

it("reports `looser` for an agent and a tool whenever a verdict loosens, with a call that shows it", () => {
  let loosened = 0
  const edits = fc.array(edit, { minLength: 1, maxLength: 3 })
  const property = fc.property(setup, edits, fc.constantFrom(1, 2), (project, steps, opencode) => {
    const sides = [project, steps.reduce(edited, project)].map((side) => filesOf(side, opencode))
    const [before, after] = sides.map((files) => verdictsOf(files, opencode))
    const { changes, complete } = reviewed(sides[0], sides[1], opencode)
    expect(complete).toBe(true)

    for (const agent of AGENTS) {
      const looser = callsOf(opencode).filter((call) => isLooser(after(agent, ...call), before(agent, ...call)))
      const reported = changes.filter(({ direction, agents }) => direction === "looser" && agents.includes(agent))
      for (const [tool, input] of looser) {
        const subjects = reported.map(({ subject }) => subject.replace(/^docs_.*/, "docs"))
        // A change to the rules for outside folders is reported under their own key.
        const names = [tool.replace(/^docs_.*/, "docs"), ...(input.startsWith("/") ? ["external_directory"] : [])]
        expect(
          subjects.filter((subject) => names.includes(subject)),
          `${agent} ${tool} ${input}`,
        ).not.toEqual([])
      }
      loosened += Math.min(looser.length, 1)
    }
    for (const { call, agents, direction } of changes.filter((change) => change.call)) {
      for (const agent of agents) {
        const verdicts = [before, after].map((verdictOn) => verdictOn(agent, call.tool, call.input))
        expect(verdicts).toEqual([call.before, call.after])
      }
      expect(direction).toBe(isLooser(call.after, call.before) ? "looser" : "tighter")
    }
  })
  fc.assert(property, seeded)
  expect(loosened).toBeGreaterThan(seeded.numRuns / 2)
})

/** Each takes a project's rules and gives files that mean the same. */
const REWRITES = {
  "with comments, in another file": (project, opencode) => ({
    "opencode.json": null,
    ".opencode/opencode.jsonc": `\uFEFF// Ours\r\n${JSON.stringify(settingsOf(project, opencode), undefined, "\t")}`,
  }),
  "with the agent in Markdown": (project, opencode) => {
    const { agent, agents = agent, ...rest } = settingsOf(project, opencode)
    return {
      "opencode.json": JSON.stringify(rest),
      ".opencode/agents/helper.md": `---\n${stringify(agents.helper, { defaultStringType: "QUOTE_DOUBLE" })}---\n`,
    }
  },
  "with the last rule said twice": (project, opencode) => {
    const again = opencode === 2 ? project.shared.slice(-1) : []
    return filesOf({ ...project, shared: [...project.shared, ...again] }, opencode)
  },
  "with a rule that the next one overrules": (project, opencode) => {
    const dead = opencode === 2 ? project.shared.slice(0, 1).map(([key, pattern]) => [key, pattern, "allow"]) : []
    return filesOf({ ...project, shared: [...dead, ...project.shared] }, opencode)
  },
  "with other names and layout in the code": (project, opencode) => {
    const [[file, text]] = Object.entries(codeOf(project, opencode))
    const renamed = text.replaceAll(/\bcontext\b/g, "call").replaceAll(/\bctx\b/g, "host")
    return {
      [file]: `// Moved down\n${renamed.replaceAll("  ", "\t").replace('execSync("make deploy")', 'const goal = "deploy"; execSync(`make ${goal}`)')}`,
    }
  },
}

it("reports nothing for a rewrite that keeps the meaning", () => {
  const property = fc.property(
    setup,
    fc.constantFrom(...Object.keys(REWRITES)),
    fc.constantFrom(1, 2),
    (project, how, opencode) => {
      const result = reviewed(filesOf(project, opencode), REWRITES[how](project, opencode), opencode)
      expect(result).toMatchObject({ changes: [], unanalyzed: [] })
    },
  )
  fc.assert(property, { ...seeded, numRuns: 40 })
})
