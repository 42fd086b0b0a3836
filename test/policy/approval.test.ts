import { describe, expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import {
  agentFile,
  ask,
  assert,
  expectMended,
  messages,
  permission,
  permissions,
  pluginFile,
  rulesBroken,
  SHELL,
  toolFile,
} from "./support.js"

const run = (rules, body = ask("run") + SHELL) => ({ ...permission(rules), ...toolFile("run", body) })

describe("a flow is approved", () => {
  it.each([
    ["by an ask that prompts", run({ run: "ask" })],
    ["under a catch-all", run({ "*": "ask" })],
    ["under another tool's key", run({ bash: "ask", edit: "ask" }, ask("bash") + SHELL)],
    ["with exact inputs allowed in advance", run({ run: { "*": "ask", "git status": "allow" } })],
    ["when the value is part of what is shown", run({ run: "ask" }, ask("run", "`run ${input}`") + SHELL)],
    [
      "by an ask on each branch",
      run({ run: "ask" }, `if (input.length > 9) { ${ask("run")} } else { ${ask("run")} } ${SHELL}`),
    ],
    [
      "when the only other agent is denied the tool",
      { ...run({ run: "ask" }), ...agentFile("docs", "permission:", "  run: deny") },
    ],
  ])("%s", (_, files) => expect(rulesBroken(files)).toEqual([]))

  it("by an assert on 2.x", () => {
    const files = { ...permissions(["run", "*", "ask"]), ...pluginFile("run", assert("run") + SHELL) }
    expect(rulesBroken(files, 2)).toEqual([])
  })
})

describe("a flow is not approved", () => {
  it.each([
    ["with no rule", run({})],
    ["when one agent is not asked", { ...run({ run: "ask" }), ...agentFile("ops", "permission:", "  run: allow") }],
    ["when a wildcard lets a second command through", run({ run: { "*": "ask", "git *": "allow" } })],
    ["when the prompt does not show the value", run({ run: "ask" }, ask("run", '"a command"') + SHELL)],
    ["when one path skips the ask", run({ run: "ask" }, `if (input.includes("rm")) { ${ask("run")} } ${SHELL}`)],
    ["when a later catch-all cancels the rule", run({ run: "ask", "*": "allow" })],
  ])("%s", (_, files) => expect(rulesBroken(files)).toContain("shell-injection"))
})

describe("ungated-tool", () => {
  it.each([
    ["a shell", SHELL],
    ["code that is evaluated", "eval(input);"],
    ["a file write", 'writeFileSync(input, "");'],
  ])("reports that the model steers %s", (what, body) => {
    const example = { flawed: toolFile("run", body), mended: run({ run: "ask" }, ask("run") + body) }
    expectMended("ungated-tool", { ...example, says: `The model steers ${what} in \`run\`, through \`input\`,` })
  })

  it("asks only for the rule where the tool has its ask", () => {
    const flawed = toolFile("run", ask("run") + SHELL)
    expectMended("ungated-tool", { flawed, says: 'Add the rule `"run": "ask"`', mended: run({ run: "ask" }) })
  })

  it("is a note where a guard confines the write to the project", () => {
    const files = toolFile(
      "run",
      `const { resolve, sep } = await import("node:path")
      const file = resolve(context.worktree, input)
      if (file.startsWith(context.worktree + sep)) writeFileSync(file, "")`,
    )
    expect(findingsOf("ungated-tool", files).map(({ severity }) => severity)).toEqual(["note"])
  })

  it.each([
    ["a tool that a rule allows by name", run({ run: "allow" }, SHELL)],
    ["a tool that a wildcard names", run({ "r*": "allow" }, SHELL)],
    ["a tool that is hidden from all", run({ "*": "deny" }, SHELL)],
    ["an operand of a fixed program", toolFile("run", 'execFileSync("wc", ["--", input]);')],
    [
      "a path that is resolved and kept in the tool's own folder",
      toolFile(
        "run",
        `const root = context.worktree + "/notes"
        const file = (await import("node:path")).resolve(root, input)
        if (file.startsWith(root + "/")) writeFileSync(file, "")`,
      ),
    ],
    ["a write to a fixed file", toolFile("run", 'writeFileSync("notes.txt", input);')],
    [
      "a file's name in the tool's own folder",
      toolFile("run", 'writeFileSync(`notes/${input.replace(/\\W/g, "")}.md`, "");'),
    ],
    ["a read", toolFile("run", "readFileSync(input);")],
  ])("accepts %s", (_, files) => expect(messages("ungated-tool", files)).toEqual([]))
})
