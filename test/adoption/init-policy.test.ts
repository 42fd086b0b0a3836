import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { lint } from "../../src/index.js"
import { agentFile, config, permission, permissions, SHELL, toolFile } from "../policy/support.js"
import { brief, runCli, writeProject } from "../support/index.js"

const read = (root: string, file: string) => readFileSync(join(root, file), "utf8")
const verdict = (root: string, ...call: string[]) =>
  JSON.parse(runCli(root, ["can", ...call, "--format", "json"]).stdout).verdict
const violations = (cwd: string) => lint({ cwd }).findings.filter(({ rule }) => rule === "policy-violation")

/** Runs `init --policy`, checks that it changed none of the files, and makes the patch that it printed. */
function adopt(files: Record<string, string>, preset: string) {
  const root = writeProject(files, { git: false })
  execFileSync("git", ["init", "-q"], { cwd: root })
  const { status, stdout } = runCli(root, ["init", "--policy", preset])
  expect(status).toBe(0)
  for (const [file, text] of Object.entries(files)) expect(read(root, file)).toBe(text)
  if (stdout.includes("+++")) execFileSync("git", ["apply"], { cwd: root, input: stdout, stdio: "pipe" })
  return { root, stdout }
}

describe.each(["recommended", "strict"])("init --policy %s", (preset) => {
  it("writes a policy and rules that have no warning or error, and has nothing to do the second time", () => {
    const { root } = adopt({}, preset)
    expect(JSON.parse(read(root, ".opencode-lintrc.json")).policy).toEqual({ extends: preset })
    expect(brief(lint({ cwd: root }).findings.filter(({ severity }) => severity !== "note"))).toEqual([])
    expect(verdict(root, "edit", "src/a.ts", "--agent", "plan")).toBe("deny")
    expect(runCli(root, ["init", "--policy", preset]).stdout).not.toMatch(/Created|\+\+\+/)
  })

  it("prints a patch for the configs that are there, which keeps their denies and their exact allows", () => {
    const { root } = adopt(
      {
        ...permission({
          read: "allow",
          bash: { "*": "allow", "npm test": "allow", "find *": "allow", "rm *": "deny" },
        }),
        ...agentFile("ops", "permission:", "  bash: allow"),
        ...config({ permission: { webfetch: "allow", bash: { "*": "allow" } } }, "packages/web/opencode.json"),
        ".opencode-lintrc.yaml": "# Ours.\nrules:\n  unanalyzed: error\n",
      },
      preset,
    )
    expect(read(root, ".opencode-lintrc.yaml")).toContain(`policy:\n  extends: ${preset}\n`)
    expect(brief(violations(root))).toEqual([])
    expect(["npm test", "rm x", "ls"].map((line) => verdict(root, "bash", line))).toEqual(["allow", "deny", "ask"])
  })

  it("writes the lists of OpenCode 2", () => {
    const { root } = adopt(permissions(["shell", "git status", "allow"]), preset)
    expect(read(root, "opencode.json")).not.toContain('"permission"')
    expect(brief(violations(root))).toEqual([])
  })
})

it("changes the preset in package.json, and says what no rule can end", () => {
  const { root, stdout } = adopt(
    { ...toolFile("run", SHELL), ...config({ "opencode-lint": { policy: { extends: "strict" } } }, "package.json") },
    "recommended",
  )
  expect(JSON.parse(read(root, "package.json"))["opencode-lint"].policy).toEqual({ extends: "recommended" })
  expect(violations(root).map(({ tools }) => tools)).toContainEqual(["run"])
  expect(stdout).toContain(`No rule can end ${violations(root).length} violation`)
})
