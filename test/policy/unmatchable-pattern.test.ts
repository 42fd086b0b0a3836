import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { config, expectMended, messages, permission, permissions, ruleList, toolFile, ask } from "./support.js"

const RULE = "unmatchable-pattern"
const denying = (key, ...patterns) => permission({ [key]: Object.fromEntries(patterns.map((one) => [one, "deny"])) })

it.each([
  ["read", "./secrets/*", "Write it as `secrets/*`", ["secrets/*"]],
  ["read", "~/.netrc", "Write it as `*/.netrc`", ["*/.netrc"]],
  ["read", "/etc/passwd", "Write it as `*/etc/passwd`", ["*/etc/passwd"]],
  ["read", "${HOME}/.ssh/*", "`${HOME}` is not expanded", ["*/.ssh/*"]],
  ["edit", "/migrations/*", "write it as `migrations/*`", ["migrations/*"]],
  ["edit", "secrets/", "Write it as `secrets/*`", ["secrets/*"]],
  ["edit", ".git", "Write it as `.git/*`", [".git/*"]],
  ["edit", "**/*.lock", "Write it as `*.lock`", ["*.lock"]],
  ["edit", "src/**/*.sql", "changing `src/example.sql` is allowed", ["src/*.sql"]],
  ["edit", "**/Dockerfile", "Add the same rule for `Dockerfile`", ["**/Dockerfile", "Dockerfile"]],
  ["edit", "*.{pem,key}", "each of `*.pem` and `*.key`", ["*.pem", "*.key"]],
  ["edit", "!docs/*", "is no negation", ["*"]],
  ["edit", "backup[0-9].sql", "`[0-9]` is matched letter by letter", ["backup?.sql"]],
  ["edit", "*.[ch]", "`[ch]` is matched letter by letter", ["*.c", "*.h"]],
  ["grep", "*.env", "covers no file", ["*"]],
  ["glob", "secrets/*", "covers no file", ["*"]],
  ["bash", "curl * | sh", "it is split at `|`", ["sh *"]],
  ["bash", "*&&*", "it is split at `&&`", ["rm *"]],
  ["bash", "git push:*", "Write it as `git push *`", ["git push *"]],
  ["bash", "git push", "`git push origin main` is allowed", ["git push *"]],
  ["bash", "rm ", "Write it as `rm *`", ["rm *"]],
  ["bash", "^rm .*", "`^` is matched letter by letter", ["rm *"]],
  ["bash", "git (push|pull) *", "each of `git push *` and `git pull *`", ["git push *", "git pull *"]],
  ["bash", "export *", "is not checked against the rules", []],
  ["external_directory", "../shared/*", "checked by its absolute path", ["~/shared/*"]],
  ["external_directory", "~/.ssh", "write `~/.ssh/*`", ["~/.ssh/*"]],
  ["task", "@general", "Write it as `general`", ["general"]],
])("reports %s: %s", (key, pattern, says, mended) => {
  expectMended(RULE, { flawed: denying(key, pattern), says, level: "error", mended: denying(key, ...mended) })
})

it.each([
  {
    kind: "a home folder under read",
    flawed: denying("read", "~/.ssh/*"),
    says: "Move it to `external_directory`",
    mended: denying("external_directory", "~/.ssh/*"),
  },
  {
    kind: "a pattern on an MCP tool",
    flawed: config({ mcp: { db: { type: "local", command: ["db"] } }, permission: { db_query: { "DROP *": "deny" } } }),
    says: "this tool's arguments are not checked",
    mended: config({ mcp: { db: { type: "local", command: ["db"] } }, permission: { db_query: "deny" } }),
  },
  {
    kind: "a host without its scheme",
    opencode: 2,
    flawed: permissions(["webfetch", "example.com", "deny"]),
    says: "Write it as `https://example.com/*`",
    mended: permissions(["webfetch", "https://example.com/*", "deny"]),
  },
  {
    kind: "a relative path that leaves a 2.x project",
    opencode: 2,
    flawed: permissions(["read", "../*", "deny"]),
    says: "by its absolute path",
    mended: permissions(["read", "~/*", "deny"]),
  },
  {
    kind: "a policy that uses a 1.x name",
    opencode: 2,
    flawed: config({ policies: ruleList(["tool.use", "bash:git push *", "deny"]) }),
    says: "Write it as `shell:git push *`",
    mended: config({ policies: ruleList(["tool.use", "shell:git push *", "deny"]) }),
  },
])("reports $kind", (example) => expectMended(RULE, example))

it.each([
  ["a route folder with brackets", denying("edit", "app/[id]/*")],
  ["a folder beside its files", denying("read", ".git", ".git/*")],
  ["a globstar for files that live in the home folder", denying("read", "**/.ssh/*")],
  ["a globstar that a stricter rule backs", permission({ edit: { "*": "deny", "**/*.lock": "ask" } })],
  ["search text under grep", denying("grep", "*password*")],
  ["a search pattern that glob allows", permission({ glob: { "*": "deny", "src/*": "allow" } })],
  ["an exact command in a shell that asks", permission({ bash: { "*": "ask", "git push": "deny" } })],
  ["a task name with a colon", denying("bash", "npm run deploy:*")],
  ["an operator between quotes", denying("bash", `grep "a|b" *`)],
  ["a subagent that may be defined elsewhere", denying("task", "auditor")],
  ["a pattern that a custom tool asks about", { ...denying("ship", "./prod/*"), ...toolFile("ship", ask("ship")) }],
])("accepts %s", (_, files) => expect(messages(RULE, files)).toEqual([]))

it("takes a dead allow for a warning", () => {
  const [finding] = findingsOf(RULE, permission({ edit: { "*": "deny", "./docs/*": "allow" } }))
  expect(finding.severity).toBe("warning")
})

it("passes a dead pattern whose folder `external_directory` guards as strictly", () => {
  const read = { "~/.ssh/*": "deny" }
  expect(messages(RULE, permission({ read, external_directory: "deny" }))).toEqual([])
  expect(messages(RULE, permission({ read, external_directory: "ask" }))).toHaveLength(1)
  const reopened = { "*": "deny", "~/.ssh/keys/*": "allow" }
  expect(messages(RULE, permission({ read, external_directory: reopened }))).toHaveLength(1)
  const agent = { build: { permission: { external_directory: { "~/*": "allow" } } } }
  expect(messages(RULE, config({ permission: { read, external_directory: "deny" }, agent }))).toHaveLength(1)
})

it("passes a top-level pattern that no enabled agent is subject to", () => {
  const off = { disable: true }
  const withPlan = (plan) => ({
    "opencode.json": JSON.stringify({
      permission: { read: { "**/*.pem": "deny" } },
      agent: { build: { permission: { read: "ask" } }, plan, general: off, explore: off },
    }),
  })
  expect(messages(RULE, withPlan(off))).toEqual([])
  expect(messages(RULE, withPlan({}))).toHaveLength(1)
})

const nested = (pattern) => ({
  ...config({ permission: { edit: { [pattern]: "deny" } } }, "apps/web/opencode.json"),
  "apps/web/src/index.ts": "",
  "shared/index.ts": "",
})

it.each(["src/*", ".env"])("reports %s in a config below the git root", (pattern) => {
  const meant = `apps/web/${pattern}`
  expectMended(RULE, {
    flawed: nested(pattern),
    says: `Write it as \`${meant}\``,
    level: "error",
    mended: nested(meant),
  })
  expect(messages(RULE, nested(pattern), 2)).toEqual([])
})

it.each(["shared/*", "apps/api/*", "*.lock", "../*"])("accepts %s in a config below the git root", (pattern) => {
  expect(messages(RULE, nested(pattern))).toEqual([])
})

it.each([
  [["edit", "/src/*"], "Write it as `src/*`", ["edit", "/data/*"]],
  [["*", "~/.ssh/*"], "filled in only under `read`", ["read", "~/.ssh/*"]],
])("reports %j on 2.x", (flawed, says, mended) => {
  const project = (rule) => ({ ...permissions([...rule, "deny"]), "src/index.ts": "" })
  expectMended(RULE, { opencode: 2, flawed: project(flawed), says, mended: project(mended) })
})
