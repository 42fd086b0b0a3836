import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { listTools } from "../../src/engine/tools.js"
import { formatTools } from "../../src/report/tools.js"
import { lintFiles, REPOSITORY, runCli, writeProject } from "../support/index.js"
import { agentFile, ask, config, permission, pluginFile, SHELL, toolFile } from "./support.js"

const inventoryOf = (files, options = {}) => listTools(".", { cwd: writeProject(files), ...options })[0]
const outcomes = ({ access }) => Object.fromEntries(access.map(({ agent, outcome }) => [agent, outcome]))
const GUARD = {
  ".opencode/plugins/guard.js":
    'export const Guard = async () => ({ "tool.execute.before": async () => { throw new Error() } })\n',
}

const PROJECT = {
  ...permission({ bash: { "*": "ask", "git status": "allow" }, run: "ask", ship: { "*": "ask", staging: "allow" } }),
  ...toolFile("run", SHELL),
  ...toolFile("ship", `${ask("ship")} execFileSync("kubectl", ["apply", \`--namespace=\${input}\`])`),
  ...agentFile("review", "permission:", "  ship: deny"),
}

describe("tools", () => {
  it("prints what each tool can do and what happens to it", () => {
    const { status, stdout } = runCli(writeProject(PROJECT), ["tools", "--opencode", "1"])
    expect(status).toBe(0)
    expect(stdout).toMatchInlineSnapshot(`
      "This project under OpenCode 1.x
      Agents: build, plan, general, explore, review

        CUSTOM TOOL                  CAN             THE MODEL STEERS  WHAT HAPPENS
        run                          shell           input!            runs     every agent
          .opencode/tools/run.ts:5
        ship                         shell: kubectl  input             prompts  build, plan, general, explore
          .opencode/tools/ship.ts:5                                             but runs for \`staging\`
                                                                       hidden   review

        ! No check or prompt keeps this argument from doing harm. Run opencode-lint to see how.

        BUILT-IN OR MCP     WHAT HAPPENS
        bash                prompts  every agent
                                     but runs for \`git status\`
        read                runs     build, plan, general, review
                                     but prompts for \`*.env\`, \`*.env.*\`
                            runs     explore
        edit                runs     build, general, review
                            refused  plan
                            hidden   explore
        grep                runs     every agent
        webfetch            runs     every agent
        task                runs     build, general, review
                            runs     plan
                                     but refused for \`general\`
                            hidden   explore
        external_directory  prompts  every agent
      "
    `)
  })

  it("prints what the manual shows", () => {
    const page = formatTools(listTools("fixtures/team-policy", { cwd: REPOSITORY, opencode: 1 }), { colour: false })
    const tail = page.slice(page.indexOf("  BUILT-IN"))
    expect(readFileSync(join(REPOSITORY, "docs/inspect.md"), "utf8")).toContain(tail)
  })

  it("prints the same as JSON", () => {
    const { projects } = JSON.parse(runCli(writeProject(PROJECT), ["tools", "--format", "json"]).stdout)
    const [run, ship] = projects[0].tools
    expect(run).toMatchObject({ id: "run", file: ".opencode/tools/run.ts", capabilities: ["shell"] })
    expect(run.reach).toEqual([{ capability: "shell", targets: [], steeredBy: ["input"], unchecked: ["input"] }])
    expect(outcomes(run)).toMatchObject({ build: "runs", review: "runs" })
    expect(outcomes(ship)).toMatchObject({ build: "prompts", review: "hidden" })
    expect(ship.access[0]).toMatchObject({ file: "opencode.json", except: [{ pattern: "staging", outcome: "runs" }] })
  })

  it("exits 2 where there is no project", () => {
    expect(runCli(writeProject({ "README.md": "" }), ["tools"]).status).toBe(2)
  })

  it("says why an ask does not stop a tool", () => {
    const { tools } = inventoryOf({ ...permission({ run: "ask" }), ...toolFile("run", SHELL + ask("run")) })
    expect(tools[0].askFault).toBe("asks only after the work is done")
  })

  it("shows no exception for a pattern that never matches", () => {
    const { builtIns } = inventoryOf(permission({ edit: { "./a/*": "deny", "b/*": "deny" } }))
    expect(builtIns.find(({ id }) => id === "edit").access[0].except).toEqual([{ pattern: "b/*", outcome: "refused" }])
  })

  it("lists an MCP server, and the tools of it that a rule names", () => {
    const files = config({ mcp: { db: { type: "local", command: ["db"] } }, permission: { db_drop: "deny" } })
    const mcp = inventoryOf(files).builtIns.filter(({ id }) => id.startsWith("db_"))
    expect(mcp.map((row) => [row.id, outcomes(row).build])).toEqual([
      ["db_*", "runs"],
      ["db_drop", "hidden"],
    ])
  })

  it("points at a hook that may hold a guard, and at a tool that is not loaded", () => {
    const skipped = {
      ".opencode/tools/old.js":
        'export default { description: "Says hello", parameters: {}, async execute() { return "" } }',
    }
    const { cautions } = inventoryOf({ ...GUARD, ...skipped })
    expect(cautions.map(({ file }) => file)).toEqual([".opencode/tools/old.js", ".opencode/plugins/guard.js"])
  })

  it("keeps control characters in a pattern from the terminal", () => {
    const text = formatTools([inventoryOf(permission({ bash: { "rm \u001b[2J*": "deny" } }))], { colour: false })
    expect(text).toContain("`rm \\u{1b}[2J*`")
  })
})

describe("the upgrade report", () => {
  const upgradeOf = (files) => lintFiles(files, { opencode: "both" }).projects[0].upgrade
  const looser = (files) =>
    upgradeOf(files).looser.map((one) => `${one.tool} ${one.input}: ${one.before.verdict} ${one.after.verdict}`)
  const STEADY = { external_directory: "allow", task: "ask" }

  it("names the tools and hooks that vanish, and the built-in that comes back", () => {
    const { vanishedTools, vanishedHooks } = upgradeOf({
      ...toolFile("bash", SHELL),
      ...toolFile("ship", ""),
      ...GUARD,
    })
    expect(vanishedTools.map(({ id, builtIn }) => [id, builtIn])).toEqual([
      ["bash", "shell"],
      ["ship", undefined],
    ])
    expect(vanishedHooks.map(({ name }) => name)).toEqual(["tool.execute.before"])
  })

  it("keeps a tool that a 2.x plugin defines again", () => {
    expect(upgradeOf({ ...toolFile("ship", ""), ...pluginFile("ship", "") }).vanishedTools).toEqual([])
  })

  it("names an agent that 2.x does not load", () => {
    expect(upgradeOf(agentFile("docs", "permission:", "  *: deny")).vanishedAgents).toMatchObject([{ name: "docs" }])
  })

  it.each([
    ["the looser defaults", permission({ task: "ask" }), ["external_directory /etc/*: ask allow"]],
    [
      "a dead key that comes alive",
      permission({ ...STEADY, edit: "deny", write: "allow" }),
      ["edit src/index.ts: deny allow"],
    ],
    ["a pattern that dies", permission({ ...STEADY, read: { "../*": "deny" } }), ["read ../notes.txt: deny allow"]],
    [
      "outside paths in a command",
      permission({ ...STEADY, external_directory: "deny" }),
      ["shell cat /etc/passwd: deny allow"],
    ],
    ["nothing where the rules hold", permission({ ...STEADY, bash: { "*": "ask", "rm *": "deny" } }), []],
  ])("shows %s", (_, files, expected) => expect(looser(files)).toEqual(expected))

  it("is part of the text report, and only when both versions are checked", () => {
    const root = writeProject(toolFile("ship", ""))
    expect(runCli(root, ["--opencode", "both"]).stdout).toMatch(
      /Tools that vanish\n\s+ship\s+\.opencode\/tools\/ship\.ts:5/,
    )
    expect(runCli(root, ["--opencode", "1"]).stdout).not.toContain("Upgrading")
  })
})
