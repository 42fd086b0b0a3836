import { describe, expect, it } from "vitest"
import { change, expectDeclined, expectFixed, fixFiles, IMPORT, TOOL } from "./support.js"

const AGENT = ".opencode/agents/review.md"
const json = (permission: string) => ({ "opencode.jsonc": `{\n  "permission": ${permission}\n}\n` })
const agent = (lines: string) => ({ [AGENT]: `---\ndescription: Reviews\npermission:\n${lines}---\nwrite: nothing\n` })

describe("renaming parameters to args", () => {
  const SHAPE = '{ name: tool.schema.string().describe("Who") }'
  const toolWith = (member: string) => ({
    [TOOL]: `${IMPORT}\nconst parameters = ${SHAPE}\nexport default tool({ description: "Greet someone", ${member}, execute: async () => "hi" })`,
  })

  it.each([
    [`parameters: ${SHAPE}`, `args: ${SHAPE}`],
    [`'parameters': ${SHAPE}`, `'args': ${SHAPE}`],
    ["parameters", "args: parameters"],
  ])("fixes %s", (before, after) => expectFixed(toolWith(before), "tool-not-loaded", toolWith(after)))

  const FIELDS = '{ name: { type: "string", description: "Who" } }'

  it.each([
    [`parameters: tool.schema.object(${SHAPE})`, `args: ${SHAPE}`],
    [`inputSchema: tool.schema.object(/* kept */ ${SHAPE})`, `args: tool.schema.object(/* kept */ ${SHAPE}).shape`],
    ["parameters: tool.schema.object(parameters).strict()", "args: tool.schema.object(parameters).strict().shape"],
    [`parameters: { type: "object", properties: ${FIELDS}, required: ["name"] }`, `args: ${FIELDS}`],
  ])("keeps only the fields of %s", (before, after) =>
    expectFixed(toolWith(before), "tool-not-loaded", toolWith(after)),
  )

  it.each([
    `parameters: { type: "object", properties: ${FIELDS} /* all of them */ }`,
    "parameters: tool.schema.string()",
  ])("declines %s", (member) => expectDeclined(toolWith(member), "tool-not-loaded"))
})

describe("renaming a dead permission key", () => {
  const RULE = "unknown-permission"

  it.each([
    ['{ "write": "deny" }', '{ "edit": "deny" }'],
    [
      '{ /* why */ "Bash": { "rm *": "deny", "git push *": "ask" } }',
      '{ /* why */ "bash": { "rm *": "deny", "git push *": "ask" } }',
    ],
    ['{ "edit": "deny", "write": "deny" }', '{ "edit": "deny" }'],
    ['{ "write": "deny", "edit": "deny" }', '{ "edit": "deny" }'],
    ['{ "write": "deny", "patch": "deny" }', '{ "edit": "deny" }'],
    ['{\n    "edit": "deny", // kept\n    "write": "deny"\n  }', '{\n    "edit": "deny" // kept\n  }'],
  ])("fixes %s", (before, after) => expectFixed(json(before), RULE, json(after)))

  it.each([
    ["  write: deny # kept\n", "  edit: deny # kept\n"],
    ["  'write': deny\r\n", "  'edit': deny\r\n"],
    ["  edit: deny\n  write: deny\n", "  edit: deny\n"],
    ["  { write: deny }\n", "  { edit: deny }\n"],
  ])("fixes the front matter %j", (before, after) => expectFixed(agent(before), RULE, agent(after)))

  it("declines where the live key says something else", () => {
    expectDeclined(json('{ "edit": "allow", "write": "deny" }'), RULE)
  })

  it("does not lose one of two dead keys that disagree", () => {
    const { changed } = fixFiles(json('{ "write": "deny", "patch": "ask" }'), [RULE], { unsafe: true })
    expect(changed).toEqual(json('{ "edit": "deny", "patch": "ask" }'))
  })

  it("fixes a list of OpenCode 2", () => {
    const rule = (action: string) => `{ "action": "${action}", "resource": "*", "effect": "deny" }`
    const config = (...actions: string[]) => ({
      "opencode.json": `{ "permissions": [${actions.map(rule).join(", ")}] }`,
    })
    expectFixed(config("bash"), RULE, config("shell"))
    expectFixed(config("shell", "bash"), RULE, config("shell"))
  })

  it("mends a misspelt top-level key", () => {
    const config = (key: string) => ({ "opencode.json": `{ "model": {env:MODEL}, "${key}": { "edit": "ask" } }` })
    expectFixed(config("permision"), "invalid-config", config("permission"))
  })
})

describe("moving a catch-all rule first", () => {
  const RULE = "overridden-permission"

  it.each([
    ['{ "bash": { "rm *": "deny", "*": "allow" } }', '{ "bash": { "*": "allow", "rm *": "deny" } }'],
    [
      '{ "bash": { "rm *": "deny", "*": "ask", "ls": "allow" } }',
      '{ "bash": { "*": "ask", "rm *": "deny", "ls": "allow" } }',
    ],
    ['{ "webfetch": "deny", "*": "ask", }', '{ "*": "ask", "webfetch": "deny", }'],
  ])("fixes %s", (before, after) => expectFixed(json(before), RULE, json(after)))

  it("takes the rule's comments along", () => {
    const { before, after } = change(`
        {
          "permission": {
            "bash": { // commands
      +       /* the default,
      +          for all else */
      +       "*": "ask", // beside
              // dangerous
      -       "rm *": "deny", // never
      -       /* the default,
      -          for all else */
      -       "*": "ask" // beside
      +       "rm *": "deny" // never
            }
          }
        }
    `)
    for (const newline of ["\n", "\r\n"]) {
      const saved = (text: string) => ({ "opencode.jsonc": text.replaceAll("\n", newline) })
      expectFixed(saved(before), RULE, saved(after))
    }
  })

  it("fixes front matter", () => {
    const { before, after } = change(`
          bash:
      +     # all else
      +     "*": ask # beside
            "rm *": deny
      -     # all else
      -     "*": ask # beside
          webfetch: ask
    `)
    expectFixed(agent(before), RULE, agent(after))
  })

  it("fixes a list of OpenCode 2", () => {
    const [deny, all] = [
      '{ "action": "shell", "resource": "rm *", "effect": "deny" }',
      '{ "action": "shell", "resource": "*", "effect": "ask" }',
    ]
    const config = (...rules: string[]) => ({
      "opencode.json": `{\n  "permissions": [\n    ${rules.join(",\n    ")}\n  ]\n}\n`,
    })
    expectFixed(config(deny, all), RULE, config(all, deny))
    const broader = '{ "action": "*", "resource": "*", "effect": "allow" }'
    expectFixed(config(broader, deny, all), RULE, config(broader, all, deny))
  })

  it("does not swap two catch-alls for ever", () => {
    expect(fixFiles(json('{ "*": "deny", "**": "allow" }'), [RULE], { unsafe: true }).changed).toEqual({})
  })
})
