import type { LintOptions } from "../../src/index.js"
import { brief, lintFiles, type FileMap } from "../support/index.js"

export const IMPORT = 'import { tool } from "@opencode-ai/plugin"\n'
export const TOOL_FILE = ".opencode/tools/demo.ts"
export const PLUGIN_FILE = ".opencode/plugins/demo.ts"

let made = 0

const literal = (parts: Record<string, string | undefined>) =>
  `{ ${Object.entries(parts)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}`))
    .join(", ")} }`

/** The source of a sound 1.x tool object, on one line. A part that is `undefined` is left out. */
export const definition = (parts: Record<string, string | undefined> = {}) =>
  literal({ description: `"Gives fact number ${++made}"`, args: "{}", execute: 'async () => "ok"', ...parts })

/** A project with one 1.x tool. `z` is `tool.schema`, and `before` starts on line 3. */
export const toolProject = (parts: Record<string, string | undefined> = {}, before = "") => ({
  [TOOL_FILE]: `${IMPORT}const z = tool.schema\n${before}\nexport default tool(${definition(parts)})\n`,
})

/** The source of a sound 2.x tool object, on one line. */
export const definition2 = (parts: Record<string, string | undefined> = {}) =>
  literal({
    name: '"demo"',
    description: `"Gives fact number ${++made}"`,
    input: "z.object({})",
    execute: 'async () => ({ content: "ok" })',
    ...parts,
  })

/** A 2.x plugin whose `body` has `tools`, `ctx` and `z` in scope. */
export const plugin2 = (body: string, { id = "demo", before = "" } = {}) => `import { Plugin } from "@opencode/plugin"
import { z } from "zod"
${before}
export default Plugin.define({
  id: "${id}",
  async setup(ctx) {
    await ctx.tool.transform((tools) => {
      ${body}
    })
  },
})
`

export const WITH_ZOD = { ".opencode/package.json": '{ "dependencies": { "zod": "^4.3.0" } }' }

/** A project with one 2.x tool. */
export const toolProject2 = (parts: Record<string, string | undefined> = {}, before = "") => ({
  ...WITH_ZOD,
  [PLUGIN_FILE]: plugin2(`tools.add(${definition2(parts)})`, { before }),
})

/** The ids of the tools that are loaded, and every finding. */
export function outcome(files: FileMap, options: LintOptions = {}) {
  const { projects, findings } = lintFiles(files, options)
  return { tools: projects.flatMap(({ tools }) => tools.map(({ id }) => id)).sort(), findings: brief(findings) }
}

export const rulesOf = (files: FileMap, options: LintOptions = {}) =>
  lintFiles(files, options).findings.map(({ rule }) => rule)
