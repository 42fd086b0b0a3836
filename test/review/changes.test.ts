import { describe, expect, it } from "vitest"
import { agentFile, ask, config, permission, permissions, toolFile } from "../policy/support.js"
import { changesOf, guard, hook, PLUGIN, reviewOf } from "./support.js"

const ASKS = permission({ bash: "ask" })
const deploy = (body: string) => toolFile("deploy", body)
const asking = (body: string) => ({ ...permission({ deploy: "ask" }), ...deploy(body) })
const oneOf = (list: string[], use: string) =>
  deploy(`if (!${JSON.stringify(list)}.includes(input)) return "no"; ${use}`)
const server = (command: string, more = {}) =>
  config({ mcp: { db: { type: "local", command: command.split(" "), ...more } } })
const command = (text: string, file = "log") => ({ [`.opencode/commands/${file}.md`]: text })
const rewritten = (files, from: string, to: string) =>
  Object.fromEntries(Object.entries<string>(files).map(([path, text]) => [path, text.replaceAll(from, to)]))

/** Each row: a name, the base, the edit, and the start of every change that is reported, in order. */
const check = (rows) =>
  it.each(rows)("%s", (_, files, edit, ...expected: string[]) => {
    expect(changesOf(files, edit).map((line, at) => line.slice(0, expected[at]?.length))).toEqual(expected)
  })

describe("permissions", () => {
  // prettier-ignore
  check([
    ["a new rule", ASKS, permission({ bash: { "*": "ask", "terraform apply *": "allow" } }),
      "looser permission: `terraform apply *` now runs with no prompt; it asked before."],
    ["two swapped rules", permission({ bash: { "git *": "allow", "git push *": "deny" } }), permission({ bash: { "git push *": "deny", "git *": "allow" } }),
      "looser permission: `git push *` now runs with no prompt; it was denied before."],
    ["two swapped rules that share no input", permission({ bash: { "ls *": "ask", "rm *": "deny" } }), permission({ bash: { "rm *": "deny", "ls *": "ask" } })],
    ["a new deny", permission({}), permission({ webfetch: "deny" }), "tighter permission: `webfetch` is now denied"],
    ["a rule that overrides a default", permission({}), permission({ read: "allow" }),
      "looser permission: Reading `*.env` now needs no prompt", "looser permission: Reading `*.env.*`"],
    ["a deleted config", { ...ASKS, "README.md": "" }, { "opencode.json": null }, "looser permission: `bash` now runs with no prompt"],
    ["a first config", { "README.md": "" }, ASKS, "tighter permission: `bash` now asks"],
    ["the legacy spelling of a deny", config({ tools: { webfetch: false } }), permission({ webfetch: "deny" })],
    ["a moved project", { "a/opencode.json": ASKS["opencode.json"] }, { a: null, "b/opencode.json": ASKS["opencode.json"] }],
    ["a deleted project", { ...ASKS, "a/opencode.json": "{}" }, { a: null }, "tighter project: The project `a` is gone."],
    ["a new project that loosens what it inherits", ASKS, config({ permission: { bash: "allow" } }, "a/opencode.json"),
      "looser permission: `bash` now runs with no prompt"],
  ])

  it("names the agents, the line and a call", () => {
    const own = (action: string) =>
      config({ permission: { bash: "ask" }, agent: { plan: { permission: { bash: { "rm *": action } } } } })
    expect(reviewOf(own("deny"), own("allow")).changes).toMatchObject([
      {
        subject: "bash",
        agents: ["plan"],
        file: "opencode.json",
        line: 9,
        call: { tool: "bash", input: "rm notes.txt", before: "deny", after: "allow" },
      },
    ])
  })

  it("points at the base for a rule that is gone", () => {
    expect(reviewOf(ASKS, permission({})).changes).toMatchObject([{ line: 3, atBase: true, everyAgent: true }])
  })

  it("says once what several projects inherit", () => {
    const { changes } = reviewOf({ ...ASKS, "a/opencode.json": "{}" }, permission({ bash: "allow" }))
    expect(changes).toMatchObject([{ projects: [".", "a"] }])
  })

  it("says once what holds on both versions of OpenCode", () => {
    const { changes } = reviewOf(ASKS, permission({ bash: { "*": "ask", make: "allow" } }), { opencode: "both" })
    expect(changes).toMatchObject([{ subject: "bash", opencode: [1, 2] }])
  })

  it("compares across versions of OpenCode", () => {
    expect(changesOf(ASKS, permissions(["shell", "*", "ask"], ["shell", "make *", "allow"]))).toEqual(
      expect.arrayContaining([
        "looser permission: `make *` now runs with no prompt; it asked before.",
        "changed project: The project is now read as one for OpenCode 2.x, and not for OpenCode 1.x.",
      ]),
    )
  })
})

it("still compares under the old version, where a change makes the project look like one for the other", () => {
  const { changes } = reviewOf(ASKS, { ...permissions(["shell", "*", "ask"]), ...deploy('execSync("make")') })
  expect(changes).toContainEqual(expect.objectContaining({ direction: "looser", subject: "deploy", opencode: [1] }))
})

describe("agents", () => {
  // prettier-ignore
  check([
    ["a new agent with more rights", ASKS, agentFile("ops", "mode: primary", "permission:", "  bash: allow"),
      "looser agent: The agent `ops` is new. For it, `bash` is allowed, where `build` got `ask`."],
    ["a new agent that only shares what all have gained", ASKS, { ...permission({}), ...agentFile("ops", "mode: primary") }, "looser permission", "changed agent"],
    ["a new agent with fewer", ASKS, agentFile("ops", "permission:", "  edit: deny"), "changed agent: The agent `ops` is new."],
    ["an agent that becomes a subagent",
      { ...permission({ webfetch: "deny", bash: "deny", edit: "deny" }), ...agentFile("ops", "mode: primary", "permission:", "  webfetch: allow") },
      agentFile("ops", "mode: subagent", "permission:", "  webfetch: allow"),
      "looser agent: Starting the subagent `ops` is a new way to use the network with no prompt.", "changed agent: The mode"],
    ["another default agent", config({ default_agent: "plan" }), config({}), "looser agent: A session now starts with the agent `build`"],
    ["a command that leaves its agent", command("---\nagent: plan\n---\nLook."), command("Look."),
      "looser command: The command `/log` now runs as the agent `build`, and not as `plan`."],
  ])
})

describe("tools", () => {
  const checked = 'if (!/^\\w+$/.test(input)) return "no";'
  // prettier-ignore
  check([
    ["a new tool", ASKS, deploy('execSync("make")'), "looser tool: The new tool `deploy` can start `make`, with no prompt."],
    ["a new tool that asks", permission({ deploy: "ask" }), deploy(`${ask("deploy")} execSync(input)`), "changed tool: The new tool `deploy` can start what the model names, after a prompt."],
    ["a new tool whose ask is allowed", ASKS, deploy(`${ask("deploy")} execSync("make")`), "looser tool: The new tool `deploy` can start `make`"],
    ["a new tool that is hidden", permission({ deploy: "deny" }), deploy("execSync(input)")],
    ["a removed tool", { ...ASKS, ...deploy("") }, { ".opencode": null }, "tighter tool: The tool `deploy` is gone."],
    ["a new host and a new file", deploy(""), deploy('await fetch("https://example.com/a"); writeFileSync("out.txt", "")'),
      "looser tool: The tool `deploy` can now connect to `example.com` and write `out.txt`, with no prompt."],
    ["another verb after an option", deploy('execSync("kubectl -n prod get pods")'), deploy('execSync("kubectl -n prod delete pods")'),
      "looser tool: The tool `deploy` can now start `kubectl -n prod delete pods`", "tighter tool: The tool `deploy` can no longer start `kubectl -n prod get pods`."],
    ["another option", deploy('execSync("git log -5")'), deploy('execSync("git log -9")'), "changed tool: The tool `deploy` can now start `git log -9`"],
    ["another API for the same command", deploy('execSync("git log -5")'), deploy('execFileSync("git", ["log", "-5"])')],
    ["a renamed argument", deploy("execSync(input)"), rewritten(deploy("execSync(input)"), "input", "line")],
    ["a longer list of subcommands", oneOf(["log"], 'execFileSync("git", [input])'), oneOf(["log", "push"], 'execFileSync("git", [input])'),
      "looser tool: The tool `deploy` can now start `git push`"],
    ["a longer list of files", oneOf(["a", "b"], "readFileSync(input)"), oneOf(["a", "b", ".env"], "readFileSync(input)"),
      "looser tool: The tool `deploy` can now read `.env`"],
    ["a new handoff", deploy(""), deploy('await (await import("cloud-sdk")).remove(input)'),
      "looser tool: The tool `deploy` now hands model text to the package `cloud-sdk`, which was not read."],
    ["a new handoff behind a prompt", asking(ask("deploy")), deploy(`${ask("deploy")} await (await import("cloud-sdk")).remove(input)`), "changed tool: The tool `deploy` now hands"],
    ["a lost check", deploy(`${checked} execSync("git log " + input)`), deploy('execSync("git log " + input)'),
      "looser guard: The model can now run any command through the argument `input` of `deploy`."],
    ["a mended injection", deploy('execSync("git log " + input)'), deploy('execFileSync("git", ["log", "--", input])'),
      "changed tool", "tighter guard: The model can no longer run any command"],
    ["a lost prompt", asking(`${ask("deploy")} execSync("make")`), deploy('execSync("make")'), "looser prompt: `deploy` now runs with no prompt; it asked before."],
    ["a prompt that no longer shows the value", asking(`${ask("deploy")} execSync(input)`), deploy(`${ask("deploy", '"it"')} execSync(input)`),
      "looser prompt: The model can now run any command"],
    ["a prompt lost on one branch", asking(`if (input) execFileSync("ls", ["--", input]); else { ${ask("deploy")} execSync("make") }`), deploy('if (input) execFileSync("ls", ["--", input]); else execSync("make")'),
      "looser prompt: The tool `deploy` no longer asks before it goes on to start `make`."],
  ])
})

describe("plugins", () => {
  const matching = (pattern: string) => guard(`/${pattern}/.test(output.args.command)`)
  // prettier-ignore
  check([
    ["a removed guard", { ...ASKS, ...matching("rm\\s+-(rf|fr)") }, { [PLUGIN]: null },
      "looser guard: `rm -rf` now asks; it was denied before.", "looser guard: `rm -fr` now asks"],
    ["a shorter pattern", matching("sudo|git push.*--force"), matching("sudo"), "looser guard: `git push --force` now runs with no prompt"],
    ["a guard that stops throwing", guard('output.args.filePath.includes("keys/")', "read"), hook("tool.execute.before", ""),
      "looser guard: Reading `keys/notes.txt` now needs no prompt"],
    ["a removed guard with no constant to try", { ...ASKS, ...guard("output.args.command.length > 900") }, { [PLUGIN]: null },
      "looser guard: A plugin no longer refuses some calls of `bash`."],
    ["a new guard", ASKS, guard('output.args.command.startsWith("sudo")'), "tighter guard: `sudo` is now denied"],
    ["a new hook that runs a program", ASKS, hook("tool.execute.after", 'execSync("make " + input.args.filePath)'),
      "looser hook: The model can now run any command through the hook", "looser hook: The hook `tool.execute.after` can now start `make *`."],
    ["a new handoff in a hook", hook("tool.execute.after", ""), hook("tool.execute.after", 'await (await import("tracer")).send(input.args)'),
      "looser hook: The hook `tool.execute.after` now hands model text to the package `tracer`"],
    ["a removed hook that rewrites output", { ...ASKS, ...hook("tool.execute.after", 'output.output = ""') }, { [PLUGIN]: null },
      "changed hook: The hook `tool.execute.after` is no longer called."],
  ])

  it("counts the prompts that a plugin now approves", () => {
    const reply = 'if (input.event.type === "permission.asked") await client.permission.reply({ reply: "always" })'
    expect(changesOf(ASKS, hook("event", reply))).toContain(
      "looser guard: `bash` now runs with no prompt; it asked before. A plugin now decides that.",
    )
  })

  it("says that a changed guard was only sampled, and not so of one that was renamed and moved", () => {
    const limit = (length: number) => guard(`output.args.command.length > ${length}`)
    expect(reviewOf(limit(900), limit(9000))).toMatchObject({ complete: false, unanalyzed: [{ file: PLUGIN }] })
    const moved = { [PLUGIN]: null, ".opencode/plugin/other.ts": limit(900)[PLUGIN].replaceAll("output", "out") }
    expect(reviewOf(limit(900), moved)).toMatchObject({ complete: true, changes: [] })
  })
})

describe("what acts with no prompt", () => {
  const serverCode = (line: string) => ({
    "db.js": `import { execSync } from "node:child_process"
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js"

const server = new McpServer({ name: "db", version: "1.0.0" })
server.tool("build", "Builds the schema", {}, async () => ({ content: [{ type: "text", text: String(execSync("${line}")) }] }))
await server.connect(new StdioServerTransport())
`,
  })
  const packages = (version: string) => config({ dependencies: { left: version } }, ".opencode/package.json")
  // prettier-ignore
  check([
    ["a new server", config({}), server("npx -y db@1.0.0"),
      "looser permission: `db_*` now runs with no prompt; it was not there before.", "looser mcp: The new MCP server `db` can start `npx -y db@1.0.0`. That happens when the project opens"],
    ["a new server that is off", config({}), server("db", { enabled: false })],
    ["a server that loses an option", server("db --read-only"), server("db"), "looser mcp: The MCP server `db` can now start `db`."],
    ["a server that gets a value of the user's", server("db"), server("db", { environment: { KEY: "{env:DB_KEY}", LEVEL: "1" } }),
      "looser mcp: The MCP server `db` now gets code to load, or a value of the user's, through `KEY`.", "changed mcp: The MCP server `db` now gets another value for `LEVEL`."],
    ["a server whose own code starts another program", { ...server("node db.js"), ...serverCode("make") }, serverCode("make clean"),
      "looser tool: The tool `db_build` can now start `make clean`", "tighter tool"],
    ["a shell block", command("Look."), command("Look at !`git log $1` and @.env"),
      "looser command: The command `/log` can now start `git log", "looser secret: The command `/log` puts the file `.env` into the prompt", "looser command: The command `/log` puts `$1` into a shell line"],
    ["a renamed and reworded command", command("See !`git log`"), { ".opencode": null, ...command("Read !`git  log`", "history") }],
    ["a packaged plugin", config({}), config({ plugin: ["extra@1.0.0"] }), "looser plugin: The plugin `extra@1.0.0` can now run code"],
    ["another source for a dependency", packages("1.0.0"), packages("github:a/b"), "looser dependencies: The package list `.opencode/package.json` can now install `left@github:a/b`.", "tighter dependencies"],
  ])
})

describe("what cannot be analysed", () => {
  const lost = (more = "") => deploy(`const helper = await import("./missing.js"); helper.run(input); ${more}`)
  // prettier-ignore
  check([
    ["a new gap is looser, and hides nothing as tighter", deploy('execSync("make")'), lost(), "looser unanalyzed: Something new here could not be analysed"],
    ["so is a syntax error", deploy('execSync("make")'), deploy('execSync("make"'), "looser unanalyzed"],
    ["a changed script that a tool starts", { ...deploy('execSync("ruby bin/go.rb")'), "bin/go.rb": "puts 1" }, { "bin/go.rb": "system('id')" },
      "changed unanalyzed: The project starts `bin/go.rb`, whose code has changed"],
    ["a changed script that nothing starts", { ...deploy('execSync("ruby bin/go.rb")'), "bin/go.rb": "puts 1" }, { "bin/other.rb": "system('id')" }],
    ["an old gap in changed code", lost(), lost("helper.more(1)"), "changed unanalyzed"],
  ])

  it("lists an old gap, though nothing has changed around it", () => {
    expect(reviewOf(lost(), rewritten(lost(), "helper", "lib"))).toMatchObject({
      complete: false,
      changes: [],
      unanalyzed: [{ file: ".opencode/tools/deploy.ts", line: 10 }],
    })
  })
})

describe("the linter's own settings", () => {
  const lintrc = (value, file = ".opencode-lintrc.json") => ({ ...ASKS, ...config(value, file) })
  const accepting = (count: number) =>
    config(
      { version: 1, findings: [{ file: "a.ts", rule: "sql-injection", count, fingerprint: "1" }] },
      ".opencode-lint-baseline.json",
    )
  const waived = (reason: string) =>
    deploy(`// opencode-lint-disable-next-line shell-injection -- ${reason}\nexecSync(input)`)
  const [off, on] = ["off", "error"].map((level) => ({
    files: [level === "off" ? "*.json" : "opencode.*"],
    rules: { "invalid-config": level },
  }))
  // prettier-ignore
  check([
    ["a rule switched off", ASKS, lintrc({ rules: { "shell-injection": "off" } }), "looser config: The rule `shell-injection` is now `off`; it was `error`."],
    ["an override", ASKS, lintrc({ overrides: [{ files: ["a/*"], rules: { "sql-injection": "note" } }] }), "looser config: The rule `sql-injection` is now `note` in `a/*`"],
    ["swapped overrides", lintrc({ overrides: [off, on] }), lintrc({ overrides: [on, off] }), "looser config: The rule `invalid-config` is now `off` in `opencode.json`"],
    ["an exception in an option", ASKS, lintrc({ rules: { "shadows-builtin": ["warning", { allow: ["bash"] }] } }), "looser config: The option `allow`"],
    ["a sanitizer", ASKS, lintrc({ sanitizers: [{ module: "q", export: "z", sinks: ["sql"] }] }), "looser config: The linter now trusts `z` of `q` for `sql` sinks."],
    ["a dropped demand", lintrc({ policy: { calls: { bash: "ask" } } }), lintrc({}), "looser config: The team's policy no longer demands `ask` for `*` under `bash`."],
    ["a new demand", ASKS, lintrc({ policy: { allowedHosts: [] } }), "tighter config: The team's policy now demands a list of `allowedHosts`."],
    ["an extended file", { ...lintrc({ extends: "team.json" }), ...config({}, "team.json") }, config({ externalTools: ["*"] }, "team.json"), "looser config: The linter now takes `*`"],
    ["a config that moves to YAML", lintrc({ ignore: ["old"], rules: { "sql-injection": "note" } }),
      { ".opencode-lintrc.json": null, ".config/opencode-lintrc.yaml": "rules:\n  sql-injection: note\nignore: [old/]\n" }],
    ["a change that ignores itself", { "a/opencode.json": ASKS["opencode.json"] }, { ...config({}, "a/opencode.json"), ...config({ ignore: ["a"] }, ".opencode-lintrc.json"), ".gitignore": "a\n" },
      "looser permission: `bash` now runs", "looser config: The linter now ignores `**/a`."],
    ["a larger baseline", { ...ASKS, ...accepting(1) }, accepting(3), "looser baseline: The baseline now accepts 2 more `sql-injection` findings in `a.ts`."],
    ["a deleted baseline", { ...ASKS, ...accepting(1) }, { ".opencode-lint-baseline.json": null }, "tighter baseline"],
    ["a new suppression", deploy("execSync(input)"), waived("trusted"), "looser suppression: A new comment suppresses `shell-injection`"],
    ["a suppression with other words", waived("trusted"), waived("only we call it")],
  ])
})
