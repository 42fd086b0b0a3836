import { expect, it } from "vitest"
import { findingsOf } from "../support/index.js"
import { definition, PLUGIN_FILE, toolProject2 } from "../tools/sources.js"

const shadows = (files) => findingsOf("shadows-builtin", files)
const named = (id: string, parts = {}) => ({ [`.opencode/tools/${id}.ts`]: `export default ${definition(parts)}` })

it.each(["bash", "edit", "write", "grep", "webfetch", "task", "apply_patch"])("reports %s", (id) => {
  expect(shadows(named(id))).toMatchObject([{ tools: [id] }])
})

it.each(["Bash", "bash2", "shell", "list", "read-file"])("accepts %s", (id) => {
  expect(shadows(named(id))).toEqual([])
})

it("reports an id that a named export or a plugin makes", () => {
  expect(shadows({ ".opencode/tools/apply.ts": `export const patch = ${definition()}` })).toHaveLength(1)
  expect(shadows({ [PLUGIN_FILE]: `export default async () => ({ tool: { read: ${definition()} } })` })).toHaveLength(1)
})

it("knows the built-ins of 2.x", () => {
  expect(shadows(toolProject2({ name: '"shell"' }))).toHaveLength(1)
  expect(shadows(toolProject2({ name: '"bash"' }))).toEqual([])
  expect(shadows(toolProject2({ name: '"shell"', options: '{ namespace: "team" }' }))).toEqual([])
})

it("says which checks are lost", () => {
  expect(shadows(named("read"))[0].message).toMatch(/pattern rules under `read`.*`\.env` prompt.*`external_directory`/)
  const execute =
    'async (args, context) => { await context.ask({ permission: "bash", patterns: [args.command], always: [], metadata: {} }); return "ok" }'
  expect(shadows(named("bash", { execute }))[0].message).toMatch(/and asks under `bash`.*each command/)
})

it("is cleared by the option `allow`", () => {
  const config = '{ "rules": { "shadows-builtin": ["warning", { "allow": ["read"] }] } }'
  expect(shadows({ ...named("read"), ...named("edit"), ".opencode-lintrc.json": config })).toMatchObject([
    { tools: ["edit"] },
  ])
})
