import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import {
  agentFile,
  ask,
  config,
  expectMended,
  messages,
  permission,
  permissions,
  ruleList,
  SHELL,
  toolFile,
} from "./support.js"

const RULE = "permission-bypass"
const allowing = (...commands) => ({ "*": "ask", ...Object.fromEntries(commands.map((one) => [one, "allow"])) })
const SECRETS = { read: { "*.pem": "deny" }, grep: "ask", task: "ask" }

it.each(["find *", "git *", "git diff*", "node *", "python3 *", "xargs *", "npx *", "sed *", "env*", "* --help"])(
  "reports that %s starts any program",
  (entry) => {
    const [flawed, mended] = [entry, "git status"].map((allowed) => permission({ bash: allowing(allowed) }))
    expectMended(RULE, { flawed, says: "can start any program", level: "warning", mended })
  },
)

it.each([
  {
    kind: "a command that reads a denied file",
    flawed: permission({ ...SECRETS, bash: allowing("tail *") }),
    says: "The `deny` for `*.pem` under `read` can be bypassed: with no prompt, every agent can run `tail example.pem`.",
    mended: permission({ ...SECRETS, bash: allowing("tail app.log") }),
  },
  {
    kind: "a file that a subagent's prompt attaches",
    flawed: permission({ ...SECRETS, bash: "ask", task: "allow" }),
    says: "can write `@` and the path in a `task` prompt",
    mended: permission({ ...SECRETS, bash: "ask" }),
  },
  {
    kind: "a command that writes",
    flawed: permission({ edit: "deny", bash: allowing("echo *") }),
    says: "can run `echo x > src/index.ts`",
    mended: permission({ edit: "deny", bash: allowing() }),
  },
  {
    kind: "a command that fetches",
    flawed: permission({ webfetch: "deny", bash: allowing("curl *") }),
    says: "can run `curl https://example.com/`",
    mended: permission({ webfetch: "deny", bash: allowing() }),
  },
  {
    kind: "a command whose outside paths go unnoticed",
    flawed: permission({ external_directory: "deny", bash: allowing("head *") }),
    says: "can run `head /etc/passwd`",
    mended: permission({ external_directory: "deny", task: "ask", bash: allowing() }),
  },
  {
    kind: "the shell that is open by default",
    flawed: permission({ edit: "deny" }),
    says: 'can run `echo x > src/index.ts`. Add `"bash": "ask"`.',
    level: "warning",
    mended: permission({ edit: "deny", bash: "ask" }),
  },
  {
    kind: "an open shell with a list of denied commands",
    flawed: permission({ edit: "deny", bash: { "rm *": "deny" } }),
    says: "Start the rules for `bash` with an `ask` for `*`.",
    mended: permission({ edit: "deny", bash: { "*": "ask", "rm *": "deny" } }),
  },
  {
    kind: "a shell that an agent opens",
    flawed: agentFile("review", "mode: subagent", "permission:", "  edit: deny", "  bash: allow"),
    says: "Change the `allow` at line 6 to `ask`.",
    mended: agentFile("review", "mode: subagent", "permission:", "  edit: deny", "  bash: ask"),
  },
  {
    kind: "an ask that only the open shell gets round",
    flawed: permission({ webfetch: "ask" }),
    says: "can run `curl https://example.com/`",
    level: "note",
    mended: permission({ webfetch: "ask", bash: "ask" }),
  },
  {
    kind: "the grep tool",
    flawed: permission({ read: SECRETS.read, bash: "deny", task: "deny" }),
    says: 'print the file\'s lines with the `grep` tool. Add `"grep": "ask"`.',
    mended: permission({ ...SECRETS, bash: "deny" }),
  },
  {
    kind: "a subagent",
    flawed: agentFile("lead", "mode: primary", "permission:", "  bash: deny"),
    says: "hand the work to the subagent `general`",
    mended: agentFile("lead", "mode: primary", "permission:", "  bash: deny", "  task: deny"),
  },
  {
    kind: "a custom tool that gives a shell",
    flawed: { ...permission({ bash: "deny" }), ...toolFile("run", SHELL) },
    says: "run any command through the custom tool `run`. Deny `run`",
    mended: { ...permission({ bash: "deny", run: "deny" }), ...toolFile("run", SHELL) },
  },
  {
    kind: "a second shell that the list of denied commands does not bind",
    flawed: { ...permission({ bash: { "rm *": "deny" } }), ...toolFile("run", SHELL) },
    says: "through the custom tool `run`",
    mended: { ...permission({ bash: { "rm *": "deny" }, run: "deny" }), ...toolFile("run", SHELL) },
  },
  {
    kind: "a replaced shell, whose ask is not split",
    flawed: { ...permission({ bash: allowing("git status *") }), ...toolFile("bash", ask("bash") + SHELL) },
    says: "can run `git status && id` through the custom tool `bash`",
    mended: { ...permission({ bash: allowing("git status") }), ...toolFile("bash", ask("bash") + SHELL) },
  },
  {
    kind: "a custom tool that reads any file",
    flawed: { ...permission({ ...SECRETS, bash: "ask" }), ...toolFile("show", "readFileSync(input)") },
    says: "read any file through the custom tool `show`",
    mended: { ...permission({ ...SECRETS, bash: "ask" }), ...toolFile("show", 'readFileSync("README.md")') },
  },
  {
    kind: "cat, whose outside paths 2.x does not notice",
    opencode: 2,
    flawed: permissions(["external_directory", "/srv/*", "deny"], ["shell", "*", "ask"], ["shell", "cat *", "allow"]),
    says: "can run `cat /srv/notes.txt`",
    mended: permissions(["external_directory", "/srv/*", "deny"], ["shell", "*", "ask"]),
  },
])("reports $kind", (example) => expectMended(RULE, example))

it.each([
  ["a list of denied commands in an open shell", permission({ bash: { "*": "allow", "rm *": "deny" } })],
  ["commands that start nothing", permission({ bash: allowing("git status *", "git log *", "ls *", "npm test") })],
  [
    "a command that a later rule keeps from the file",
    permission({ ...SECRETS, bash: { ...allowing("cat *"), "*.pem*": "deny" } }),
  ],
  [
    "code that runs in a browser's page",
    {
      ...permission({ bash: "deny" }),
      ...toolFile(
        "look",
        'const { chromium } = await import("playwright"); const page = await (await chromium.launch()).newPage(); await page.evaluate(input)',
      ),
    },
  ],
  [
    "an injection beside a shell that is open anyway",
    { ...permission({ bash: { "rm *": "deny" } }), ...toolFile("log", "execSync(`git log ${input}`)") },
  ],
  ["one of OpenCode's own prompts, restated", permission({ read: { "*.env": "ask" }, external_directory: "ask" })],
  ["a tool that prompts", { ...permission({ bash: "deny", run: "ask" }), ...toolFile("run", ask("run") + SHELL) }],
  [
    "a subagent that is allowed by name",
    agentFile("lead", "permission:", "  bash: deny", '  task: { "*": deny, general: allow }'),
  ],
])("accepts %s", (_, files) => expect(messages(RULE, files)).toEqual([]))

it("knows that a 2.x policy outranks the allow", () => {
  const files = config({
    permissions: ruleList(["shell", "*", "ask"], ["shell", "find *", "allow"]),
    policies: ruleList(["tool.use", "shell:find *", "deny"]),
  })
  expect(messages(RULE, files, 2)).toEqual([])
})

it("reports a rule once, with each route as a related place", () => {
  const findings = findingsOf(RULE, permission({ ...SECRETS, bash: allowing("cat *", "head *") }))
  expect(findings.map(({ line, related }) => [line, related.map((route) => route.line)])).toEqual([[4, [10, 11]]])
})

it("reports each rule that one entry undoes", () => {
  const denied = Object.fromEntries(["rm", "mv"].map((program) => [`${program} *`, "deny"]))
  const findings = findingsOf(RULE, permission({ bash: { ...allowing("find *"), ...denied } }))
  expect(findings.map(({ line }) => line)).toEqual([4, 6, 7])
})

const readerIn = (folder, check = "") => ({
  ...permission({ ...SECRETS, bash: "ask" }),
  ...toolFile(
    "show",
    `const { resolve, sep } = await import("node:path")
    const root = ${folder}
    const file = resolve(root, input)
    if (!file.startsWith(root + sep) ${check}) return "refused"
    readFileSync(file)`,
  ),
})

it.each([
  ["a folder of its own", readerIn('resolve(context.worktree, "docs")')],
  ["a test of the name", readerIn("context.worktree", '|| file.endsWith(".pem")')],
])("reports a tool that reads any file of the project, but not with %s", (_, mended) => {
  expectMended(RULE, { flawed: readerIn("context.worktree"), says: "read any file of the project", mended })
})

it("counts a tool that fixes the ending of a file only against rules for such files", () => {
  const denying = (pattern) => ({
    ...permission({ edit: { [pattern]: "deny" }, bash: "ask" }),
    ...toolFile("note", 'writeFileSync(`notes/${input}.md`, "")'),
  })
  expect(messages(RULE, denying("*.env"))).toEqual([])
  const alsoBare = toolFile("note", 'writeFileSync(`notes/${input}.md`, ""); writeFileSync(input, "")')
  expect(messages(RULE, { ...denying("*.env"), ...alsoBare })).toHaveLength(1)
  expect(messages(RULE, denying("docs/*"))).toEqual([expect.stringContaining("write files in any folder")])
})
