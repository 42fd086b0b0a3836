import { expect, test } from "vitest"
import { lintFiles } from "../support/index.js"

const pin = (...names: string[]) => ({
  "package.json": JSON.stringify({ devDependencies: Object.fromEntries(names.map((name) => [name, "*"])) }),
})
const config = (fields: object) => ({ "opencode.json": JSON.stringify(fields) })
const plugin = (text: string) => ({ ".opencode/plugins/a.js": text })
const workflow = (line: string) => ({ ".github/workflows/a.yml": `steps:\n  ${line}\n` })
const RULES = 'permissions:\n  - { action: shell, resource: "*", effect: deny }'

test.each([
  ["a dependency on 2.x", pin("@opencode/cli"), 2, "`package.json` depends on `@opencode/cli`"],
  ["a pin of 1.x, whatever the syntax", { ...pin("opencode-ai"), ...config({ permissions: [] }) }, 1, "`opencode-ai`"],
  ["both packages", pin("opencode-ai", "@opencode/cli"), 1, "nothing"],
  ["the plugin package of 1.x", { ...pin("@opencode-ai/plugin"), ...config({ agents: {} }) }, 2, "`agents`"],
  ["an install in CI", workflow("- run: npm i -g @opencode/cli@2"), 2, "installs `@opencode/cli`"],
  ["a comment in CI", workflow("# npm i -g @opencode/cli"), 1, "nothing"],
  ["a list of rules", config({ permissions: [] }), 2, "a `permissions` list"],
  ["a list in a broken file", { "opencode.json": '{ "permissions": [' }, 2, "a `permissions` list"],
  ["a plural map", config({ permissions: { bash: "deny" } }), 1, "nothing"],
  ["an argument named server", plugin("export default { setup(c) { c.add({ run({ server }) {} }) } }"), 2, "`setup`"],
  [
    "a re-exported plugin",
    { ...plugin('export { default } from "../lib/p"'), ".opencode/lib/p.ts": 'import "@opencode/plugin"' },
    2,
    "lib/p.ts",
  ],
  ["mcp.servers", config({ mcp: { servers: {} } }), 2, "`mcp.servers`"],
  ["a server named servers", config({ mcp: { servers: { type: "remote", url: "x" } } }), 1, "nothing"],
  ["a key of 2.x further down", config({ provider: { a: { options: { plugins: [] } } } }), 1, "nothing"],
  ["the plugin package of 2.x", plugin('import { Plugin } from "@opencode/plugin"'), 2, "imports"],
  ["a plugin with setup", plugin('export default { id: "a", setup() {} }'), 2, "`setup`"],
  ["a plugin for both", plugin('export default { id: "a", setup() {}, async server() { return {} } }'), 1, "nothing"],
  ["a list in front matter", { ".opencode/agents/a.md": `---\n${RULES}\n---\n` }, 2, "`.opencode/agents/a.md`"],
  ["a list in a prompt", { ".opencode/agents/a.md": `---\nmode: all\n---\n${RULES}\n` }, 1, "nothing"],
])("%s", (_name, files, major, reason) => {
  const [project] = lintFiles({ "opencode.json": "{}", ...files }).projects
  expect(project).toMatchObject({ opencode: [major], opencodeReason: expect.stringContaining(reason) as string })
})
