import { describe, expect, it } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { toolFile } from "../policy/support.js"
import { lintFiles, writeProject } from "../support/index.js"
import { change, expectDeclined, expectFixed, fixFiles } from "./support.js"

const CONFIG = "opencode.jsonc"
const AGENT = ".opencode/agents/review.md"

/** Expects the fix to make the change, with LF and with CRLF, and to bring up no other finding. */
function expectChange(rule: string, file: string, diff: string, others = {}) {
  const { before, after } = change(diff)
  for (const end of ["\n", "\r\n"])
    expectFixed({ ...others, [file]: before.replaceAll("\n", end) }, rule, { [file]: after.replaceAll("\n", end) })
  const known = lintFiles({ ...others, [file]: before }).findings.map((finding) => finding.rule)
  expect(known).toEqual(
    expect.arrayContaining(
      lintFiles({ ...others, [file]: after }, { rules: { "self-modification": "off" } }).findings.map(
        ({ rule }) => rule,
      ),
    ),
  )
}

const json = (value) => ({ [CONFIG]: JSON.stringify(value, undefined, 2) })

describe("a bypass", () => {
  it("is closed by changing the allow that opens it", () => {
    expectChange(
      "permission-bypass",
      AGENT,
      `
        ---
        mode: subagent
        permission:
          edit: deny
          bash:
      -     '*': 'allow' # for the tests
      +     '*': 'ask' # for the tests
            git status: allow
        ---
    `,
    )
  })

  it("is closed for the one agent, which keeps the exceptions that it inherits", () => {
    const inherited = json({ permission: { bash: { "*": "allow", "npm test": "allow", "rm *": "deny" } } })
    expectChange(
      "permission-bypass",
      AGENT,
      `
        ---
        mode: subagent
        tools:
          write: false
      + permission:
      +   bash:
      +     "*": ask
      +     "npm test": allow
      +     "rm *": deny
        ---
    `,
      inherited,
    )
  })

  it("gets its catch-all before the agent's own patterns, and a subagent cannot take over the shell", () => {
    expectChange(
      "permission-bypass",
      CONFIG,
      `
        {
          "agent": {
            "docs": {
              "permission": {
                "webfetch": "deny",
                "bash": {
      +           "*": "ask",
                  // Never from here.
                  "git push *": "deny"
      -         }
      +         },
      +         "task": "ask"
              }
            }
          }
        }
    `,
    )
  })

  it("of a top-level rule lifts no deny of a built-in agent", () => {
    const { changed, left } = fixFiles(json({ permission: { read: { "*.env": "deny" } } }), ["permission-bypass"], {
      unsafe: true,
    })
    expect(left).toEqual([])
    expect(JSON.parse(changed[CONFIG])).toEqual({
      permission: { read: { "*.env": "deny" }, bash: "ask", grep: "ask", task: "ask" },
      agent: { plan: { permission: { task: { general: "deny" } } }, explore: { permission: { task: "deny" } } },
    })
  })

  it("is closed in the lists of OpenCode 2", () => {
    expectChange(
      "permission-bypass",
      CONFIG,
      `
        {
          "permissions": [
            { "action": "webfetch", "resource": "*", "effect": "deny" },
      -     { "action": "shell", "resource": "curl *", "effect": "allow" }
      +     { "action": "shell", "resource": "*", "effect": "ask" },
      +     { "action": "shell", "resource": "curl *", "effect": "ask" }
          ]
        }
    `,
    )
    expectChange(
      "permission-bypass",
      AGENT,
      `
        ---
        mode: subagent
        permissions:
          - action: edit
            resource: "*"
            effect: deny
      +   - action: shell
      +     resource: "*"
      +     effect: ask
        ---
    `,
      json({ permissions: [] }),
    )
  })

  it("is closed whole, though its finding names only the first routes", () => {
    const programs = "sh bash zsh env xargs sudo nohup nice time node bun perl ruby awk find".split(" ")
    const bash = { "*": "ask", ...Object.fromEntries(programs.map((name) => [`${name} *`, "allow"])) }
    const { changed, left } = fixFiles(json({ permission: { bash } }), ["permission-bypass"], { unsafe: true })
    expect([left, changed[CONFIG].includes("allow")]).toEqual([[], false])
  })

  it("through a custom tool hides the tool only from an agent that is denied what it does", () => {
    const tool = toolFile("save", "writeFileSync(input, '')")
    const agent = (rules) => ({
      ...tool,
      ...json({ agent: { review: { mode: "subagent", permission: { bash: "deny", ...rules } } } }),
    })
    const { changed } = fixFiles(agent({ edit: "deny" }), ["permission-bypass"], { unsafe: true })
    expect(JSON.parse(changed[CONFIG]).agent.review.permission).toEqual({ bash: "deny", edit: "deny", save: "deny" })
    expectDeclined(agent({ edit: "ask" }), "permission-bypass")
    expectDeclined(agent({ edit: "deny", save: "allow" }), "permission-bypass")
    expectDeclined({ ...tool, ...json({ permission: { bash: "deny", edit: "deny" } }) }, "permission-bypass")
  })

  it("is left alone where it is a note, and by --fix alone", () => {
    expectDeclined(json({ permission: { webfetch: "ask" } }), "permission-bypass")
    expect(planFixes({ cwd: writeProject(json({ permission: { webfetch: "deny" } })) }, false).rewrites).toEqual([])
  })
})

describe("a default", () => {
  it("comes back when the needless allows go, with those that they had replaced", () => {
    expectChange(
      "weakened-default",
      CONFIG,
      `
        {
      -   "tools": { "bash": true, "write": true },
      +   "tools": { "bash": true },
          "permission": {
      -     "webfetch": "allow",
      -     "read": "allow",
      -     "edit": "allow"
      +     "webfetch": "allow"
          }
        }
    `,
    )
  })

  it("leaves no empty block in front matter", () => {
    expectChange(
      "weakened-default",
      AGENT,
      `
        ---
      - permission:
      -   read:
      -     "*": allow
        mode: subagent
        ---
    `,
    )
  })

  it("is said again after an allow that is needed", () => {
    expectChange(
      "weakened-default",
      AGENT,
      `
        ---
        permission:
          "*": deny
      -   read: allow # all that it needs
      +   read: # all that it needs
      +     "*": allow
      +     "*.env": ask
      +     "*.env.*": ask
      +     "*.env.example": allow
        ---
    `,
    )
  })

  it("stays lost where the plan agent's own entry says so", () => {
    expectDeclined(json({ agent: { plan: { permission: { edit: "allow" } } } }), "weakened-default")
  })
})

describe("a pattern that cannot match", () => {
  it("is rewritten, or gets its missing twin", () => {
    expectChange(
      "unmatchable-pattern",
      AGENT,
      `
        ---
        mode: subagent
        permission:
          grep: deny
          bash:
            "*": deny
          edit:
      -     ./migrations/*: deny
      +     "migrations/*": deny
            "**/.npmrc": deny
      +     ".npmrc": deny
            src/*: allow
        ---
    `,
    )
  })

  it("is left alone where it allows, or where the mended rule would only be bypassed", () => {
    expectDeclined(json({ permission: { bash: { "*": "ask", "git log:*": "allow" } } }), "unmatchable-pattern")
    const files = {
      ...toolFile("save", "writeFileSync(input, '')"),
      ...json({ permission: { save: "allow", edit: { "./db/*": "deny" } } }),
    }
    const { findings } = lintFiles(files, { rules: { "path-traversal": "off" } })
    expect(findings.filter(({ rule }) => rule === "unmatchable-pattern").map(({ fix }) => fix)).toEqual([undefined])
  })
})

describe("an agent's `tools` switch that cancels a top-level rule", () => {
  const asking = json({ permission: { bash: "ask" } })

  it("is removed", () => {
    expectChange(
      "overridden-permission",
      AGENT,
      `
        ---
        tools:
      -   bash: true
          todowrite: false
        ---
    `,
      asking,
    )
  })

  it("stays where the agent would lose the tool without it", () => {
    expectDeclined({ ...asking, [AGENT]: '---\ntools:\n  "*": false\n  bash: true\n---\n' }, "overridden-permission")
  })
})
