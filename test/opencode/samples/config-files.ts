/**
 * Files that each mean to deny the shell to the agent `review`, with what comes of it on OpenCode 1.x and on 2.x.
 * The unit tests hold the linter to these outcomes, and the conformance suite the real OpenCode.
 */
export type Outcome = "holds" | "dropped" | "refused"
type Sample = readonly [name: string, files: Record<string, string>, v1: Outcome, v2: Outcome]

const DENY = { permission: { bash: "deny" } }
const RULE = { action: "shell", resource: "*", effect: "deny" }
const YAML_DENY = "permission:\n  bash: deny"
const YAML_LIST = 'permissions:\n  - action: shell\n    resource: "*"\n    effect: deny'

const agentFile = (text: string, path = "agents/review.md") => ({ [`.opencode/${path}`]: `${text}\nReview.\n` })
const frontMatter = (yaml: string, path?: string) => agentFile(`---\n${yaml}\n---`, path)
const text = (config: string, path = "opencode.json") => ({ [path]: config, ...agentFile("") })
const json = (config: object) => text(JSON.stringify(config))
const inAgent = (fields: object, section = "agent") => ({
  "opencode.json": JSON.stringify({ [section]: { review: fields } }),
})

// prettier-ignore
export const CONFIG_FILES: readonly Sample[] = [
  ["a plain map", json(DENY), "holds", "holds"],
  ["one action for everything", json({ permission: "deny" }), "holds", "holds"],
  ["a BOM, CRLF, tabs, comments and trailing commas", text('\uFEFF{\r\n\t// "a": 1\r\n\t"permission": { /* b */ "bash": "deny", },\r\n}\r\n'), "holds", "holds"],
  ["keys that the linter does not know", json({ ...DENY, theme: "x", next_weeks_key: { a: "deny" }, permissive: true }), "holds", "holds"],
  ["a variable outside a string", text('{ "x": [{env:CONFORMANCE_UNSET}], "permission": { "bash": "deny" } }'), "holds", "holds"],
  ["a missing file in a comment", text('{\n// {file:./gone.md}\n"permission": { "bash": "deny" } }'), "holds", "holds"],
  ["a bad value that a repeated key replaces", text('{ "permission": { "bash": "Deny", "bash": "deny" } }'), "holds", "holds"],
  ["keys of Object.prototype", text('{ "permission": { "__proto__": "ask", "constructor": "ask", "bash": "deny" } }'), "holds", "holds"],
  ["legacy tools", json({ tools: { bash: false } }), "holds", "holds"],
  ["an MCP server that is only switched off", json({ ...DENY, mcp: { a: { enabled: false } } }), "holds", "holds"],
  ["a missing brace", text('{ "permission": { "bash": "deny" }'), "refused", "dropped"],
  ["single quotes", text("{ 'permission': { 'bash': 'deny' } }"), "refused", "dropped"],
  ["nothing but a comment", text("// bash: deny\n"), "refused", "dropped"],
  ["a list at the top", json([DENY]), "refused", "dropped"],
  ["a capitalised action", json({ permission: { bash: "Deny" } }), "refused", "dropped"],
  ["false as an action", json({ permission: { bash: false } }), "refused", "dropped"],
  ["a list under `permission`", json({ permission: [RULE] }), "refused", "dropped"],
  ["an action under `tools`", json({ tools: { bash: "deny" } }), "refused", "dropped"],
  ["a misspelt key", json({ permision: DENY.permission }), "dropped", "dropped"],
  ["a rule outside `permission`", json(DENY.permission), "dropped", "dropped"],
  ["a dotted file name", text(JSON.stringify(DENY), ".opencode.json"), "dropped", "dropped"],
  ["config.json in .opencode", text(JSON.stringify(DENY), ".opencode/config.json"), "dropped", "dropped"],
  ["patterns under webfetch", json({ permission: { bash: "deny", webfetch: { "*": "ask" } } }), "refused", "holds"],
  ["an MCP server of an unknown type", json({ ...DENY, mcp: { a: { type: "stdio", command: "x" } } }), "refused", "holds"],
  ["a number in an MCP server's environment", json({ ...DENY, mcp: { a: { type: "local", command: ["true"], environment: { PORT: 1 } } } }), "refused", "holds"],
  ["one instruction that is no list", json({ ...DENY, instructions: "a.md" }), "refused", "holds"],
  ["a list of rules", json({ permissions: [RULE] }), "refused", "holds"],
  ["a map under `permissions`", json({ permissions: { shell: "deny" } }), "refused", "dropped"],
  ["a rule with no resource", json({ permissions: [{ action: "shell", effect: "deny" }] }), "refused", "dropped"],

  ["a JSON agent", inAgent(DENY), "holds", "holds"],
  ["a JSON mode", inAgent(DENY, "mode"), "holds", "holds"],
  ["a JSON agent with an option for its provider", inAgent({ ...DENY, reasoningEffort: "high" }), "holds", "holds"],
  ["a JSON agent with a named colour", inAgent({ ...DENY, color: "red" }), "refused", "dropped"],
  ["a JSON agent with a bad mode", inAgent({ ...DENY, mode: "Primary" }), "refused", "dropped"],
  ["the list under `agent`", inAgent({ permissions: [RULE] }), "refused", "dropped"],
  ["the list under `agents`", inAgent({ permissions: [RULE] }, "agents"), "refused", "holds"],
  ["the map under `agents`", inAgent(DENY, "agents"), "dropped", "dropped"],
  ["one agent under both keys", { "opencode.json": JSON.stringify({ agent: { review: DENY }, agents: { review: {} } }) }, "holds", "dropped"],

  ["front matter", frontMatter(YAML_DENY), "holds", "holds"],
  ["front matter in agent/", frontMatter(YAML_DENY, "agent/review.md"), "holds", "holds"],
  ["front matter in modes/", frontMatter(YAML_DENY, "modes/review.md"), "holds", "holds"],
  ["front matter with a BOM and CRLF", agentFile("\uFEFF---\r\npermission:\r\n  bash: deny\r\n---\r"), "holds", "holds"],
  ["a colon in a description", frontMatter(`description: Use when: a review is due\n${YAML_DENY}`), "holds", "holds"],
  ["text after a quoted description", frontMatter(`${YAML_DENY}\ndescription: "a" b: c`), "holds", "holds"],
  ["an extension in capitals", frontMatter(YAML_DENY, "agents/review.MD"), "dropped", "dropped"],
  ["a flow map", frontMatter("permission: { bash: deny }"), "holds", "holds"],
  ["an anchor and a merge", frontMatter("x: &rules\n  bash: deny\npermission:\n  <<: *rules"), "holds", "holds"],
  ["a map as a key", frontMatter(`{ toString: 1 }: a\n${YAML_DENY}`), "holds", "holds"],
  ["an explicit key", frontMatter("permission:\n  ? bash\n  : deny"), "holds", "holds"],
  ["a prompt that the body replaces", frontMatter(`prompt: {file:./a.md}\n${YAML_DENY}`), "holds", "holds"],
  ["a list indented with a tab", frontMatter(`tags:\n\t- a\n${YAML_DENY}`), "holds", "holds"],
  ["rules indented with a tab", frontMatter("permission:\n\tbash: deny"), "refused", "dropped"],
  ["an unquoted star", frontMatter("permission:\n  bash:\n    *: deny"), "dropped", "dropped"],
  ["a repeated key in front matter", frontMatter(`${YAML_DENY}\n  bash: deny`), "dropped", "dropped"],
  ["a blank line before the front matter", agentFile(`\n---\n${YAML_DENY}\n---`), "dropped", "dropped"],
  ["front matter that is never closed", agentFile(`---\n${YAML_DENY}`), "dropped", "dropped"],
  ["a flow map that the repair of a colon turns into text", frontMatter("description: a: b\npermission: { bash: deny }"), "refused", "dropped"],
  ["`no` for false", frontMatter("tools:\n  bash: no"), "refused", "dropped"],
  ["tools as a line of names", frontMatter(`tools: Read, Grep\n${YAML_DENY}`), "refused", "dropped"],
  ["an unquoted colour", frontMatter(`color: #112233\n${YAML_DENY}`), "refused", "dropped"],
  ["a bad mode file", frontMatter(`temperature: low\n${YAML_DENY}`, "modes/review.md"), "dropped", "dropped"],
  ["a plural map in front matter", frontMatter("permissions:\n  bash: deny"), "dropped", "dropped"],
  ["a list in front matter", frontMatter(YAML_LIST), "dropped", "holds"],
  ["a map beside a key of the new format", frontMatter(`system: x\n${YAML_DENY}`), "holds", "dropped"],
]
