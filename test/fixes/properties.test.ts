import { describe, expect, it } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { Workspace } from "../../src/engine/workspace.js"
import type { PermissionRule } from "../../src/facts/permissions.js"
import { lint, type Finding } from "../../src/index.js"
import { isLooser } from "../../src/policy/rulebook.js"
import { relativePath } from "../../src/workspace/paths.js"
import { Random } from "../conformance/generate/random.js"
import { writeFiles, writeProject } from "../support/index.js"
import { IMPORT, TOOL } from "./support.js"

// Verdicts are taken from the plain evaluator, call by call, and not from the proof that vets the fixes.
// For a longer round, set FIX_SEEDS.
const SEEDS = Number(process.env.FIX_SEEDS ?? 60)
const ACTIONS = ["allow", "ask", "deny"]
const PATTERNS = ["*", "rm *", "git *", "git push *", "*.env", "src/*"]
const INPUTS = ["ls", "rm x", "git status", "git push origin", ".env", "src/a.ts", "src/.env"]
const KEYS = ["*", "bash", "edit", "read", "run", "write", "shell", "Bash", "patch", "r*"]
const CALLED = ["bash", "edit", "read", "run", "grep"]
/** What the fixes rename each dead key to. */
const MEANT = { write: "edit", patch: "edit", shell: "bash", Bash: "bash", bash: "shell" }

const RUN = `${IMPORT}
import { execSync } from "node:child_process"
export default tool({
  description: "Runs a command line",
  args: { line: tool.schema.string().describe("The line") },
  async execute(args) {
    return execSync(args.line).toString()
  },
})
`

function generate(random: Random, opencode: 1 | 2): Record<string, string> {
  const mapOf = (keys: string[], chance: number, value: () => unknown) =>
    Object.fromEntries(random.some(keys, chance).map((key) => [key, value()]))
  const action = () => random.pick(ACTIONS)
  const map = () => mapOf(KEYS, 0.2, () => (random.chance(0.5) ? action() : mapOf(PATTERNS, 0.35, action)))
  const list = () =>
    random.times(1, 4, () => ({ action: random.pick(KEYS), resource: random.pick(PATTERNS), effect: action() }))
  const settings = (spellings: string[]) => ({
    ...(random.chance(0.5) && { tools: mapOf(["bash", "write", "read", "run", "*"], 0.3, () => random.chance(0.3)) }),
    ...(opencode === 2 && random.chance(0.6) ? { permissions: list() } : { [random.pick(spellings)]: map() }),
  })
  const inJson = () => settings(["permission", "permission", "permision"])
  const frontMatter = Object.entries(settings(["permission", "permissions"]))
  const agent = { [random.pick(["review", "plan", "explore", "build"])]: inJson() }
  return {
    "opencode.json": JSON.stringify({ ...inJson(), ...(random.chance(0.5) && { agent }) }, null, 2),
    ...(random.chance(0.25) && { ".opencode/opencode.json": JSON.stringify(inJson(), null, 2) }),
    ...(random.chance(0.6) && {
      ".opencode/agents/review.md": `---\n${frontMatter.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("")}---\n`,
    }),
    ...(opencode === 1 && random.chance(0.7) && { [TOOL]: RUN }),
  }
}

/** The files as they are after the edits of one finding's fix, as an editor would make them. */
function afterFix(files: Record<string, string>, { fix }: Finding) {
  const texts = new Map<string, string>()
  for (const edit of fix!.edits.toReversed()) {
    const text = texts.get(edit.file) ?? files[edit.file] ?? ""
    const offset = (line: number, column: number) => text.split(/(?<=\n)/, line - 1).join("").length + column - 1
    const [start, end] = [offset(edit.line, edit.column), offset(edit.endLine, edit.endColumn)]
    texts.set(edit.file, text.slice(0, start) + edit.text + text.slice(end))
  }
  return texts
}

/** Each call that the new texts make looser, unless a rule that a finding named as dead now decides it. */
function loosened(cwd: string, files: Record<string, string>, opencode: 1 | 2, texts: Map<string, string>) {
  const [before, after] = [undefined, texts].map((overlay) => {
    const workspace = new Workspace({ cwd, opencode, texts: overlay })
    return workspace.analyse(workspace.projectAt(".")).versions[0]
  })
  const blockOf = ({ span, agent, origin }: PermissionRule) => [span?.file, agent, origin].join()
  const placeOf = (rule: PermissionRule) => [blockOf(rule), rule.pattern, rule.action].join()
  // A rule that stood in a misspelt block is the user's, also where another fix has turned its allow into an ask.
  const wasUnread = ({ pattern, span }: PermissionRule, text: string) =>
    [...text.matchAll(/"run": ?\{[^}]*/g)].some(([map]) => map.includes(`"${pattern}"`)) &&
    !before.permissions.written.some(
      (old) => old.key === "run" && old.pattern === pattern && old.span?.file === span!.file,
    )
  const isAdded = (rule: PermissionRule) => {
    if (rule.key !== "run" || rule.action !== "ask" || !texts.has(TOOL)) return false
    const text = files[relativePath(cwd, rule.span!.file)] ?? ""
    return !/"run": ?"ask"/.test(text) && !wasUnread(rule, text)
  }
  const isUsersAndWasDead = (rule: PermissionRule | undefined, agent: string) => {
    if (!rule?.span) return false
    const twins = before.permissions.written.filter((old) => placeOf(old) === placeOf(rule))
    const rules = before.permissions.agents.find(({ name }) => name === agent)!.rules
    const isCancelled = (old: PermissionRule) =>
      rules.slice(rules.indexOf(old) + 1).some((later) => later.pattern === "*" && blockOf(later) === blockOf(old))
    const isUnread = !twins.some(({ writtenKey }) => writtenKey === rule.writtenKey)
    return (
      (isUnread && !isAdded(rule)) || twins.some((old) => MEANT[old.writtenKey] === rule.writtenKey || isCancelled(old))
    )
  }
  return after.permissions.agents.flatMap((agent) => {
    const old = before.permissions.agents.find(({ name, internal }) => name === agent.name && !internal)
    const calls = old ? CALLED.flatMap((tool) => INPUTS.map((input) => [tool, input])) : []
    return calls.flatMap(([tool, input]) => {
      if (tool === "run" && before.access.kindOf(tool) === undefined) return []
      const [was, is] = [before.access.call(old!, tool, input), after.access.call(agent, tool, input)]
      const { decidedBy, overrode } = is.decidedBy ? is : after.access.match(agent, tool, input)
      // An added ask may stand in front of a mended rule, which says at least as much.
      const deciders = [decidedBy, ...(decidedBy && isAdded(decidedBy) ? overrode : [])]
      const isMeant = deciders.some(
        (rule) => rule && !isLooser(is.action, rule.action) && isUsersAndWasDead(rule, agent.name),
      )
      return isLooser(is.action, was.action) && !isMeant ? `${agent.name} ${tool} ${input}: ${is.action}` : []
    })
  })
}

describe.each([1, 2] as const)("generated configs for OpenCode %i", (opencode) => {
  const projects = () =>
    Array.from({ length: SEEDS }, (_, seed) => {
      const files = generate(new Random(seed), opencode)
      const cwd = writeProject(files)
      return { files, cwd, name: `seed ${seed}: ${JSON.stringify(files)}`, result: lint({ cwd, opencode }) }
    })

  it("no fix in a report loosens a verdict, beyond what a rule that it mends says", () => {
    const findings = projects().flatMap(({ files, cwd, name, result }) => {
      for (const finding of result.findings.filter(({ fix }) => fix))
        expect(loosened(cwd, files, opencode, afterFix(files, finding)), `${finding.message} ${name}`).toEqual([])
      return result.findings
    })
    expect(findings.filter(({ fix }) => fix).length).toBeGreaterThan(SEEDS / 2)
  })

  it("nor do all fixes together, and they clear as many findings as the summary says", () => {
    for (const { files, cwd, name, result } of projects()) {
      const { rewrites, fixed, dropped } = planFixes({ cwd, opencode }, true)
      const texts = new Map(rewrites.map(({ file, after }) => [relativePath(cwd, file), after]))
      expect(loosened(cwd, files, opencode, texts), name).toEqual([])
      expect([fixed, dropped], name).toEqual([result.fixable.safe + result.fixable.unsafe, 0])
      writeFiles(cwd, Object.fromEntries(texts))
      expect(
        planFixes({ cwd, opencode }, true).rewrites.map(({ file }) => file),
        `again, ${name}`,
      ).toEqual([])
    }
  })
})
