import type { LintOptions } from "../../src/index.js"
import { lintFiles, type FileMap } from "../support/index.js"

export const COMMAND = ".opencode/commands/probe.md"
export const SKILL = ".opencode/skills/probe/SKILL.md"
export const PLUGIN = ".opencode/plugins/probe.ts"

export const config = (fields: object) => ({ "opencode.json": JSON.stringify(fields, undefined, 2) })

/** A command whose body starts on line 4, or as many lines later as there are settings. */
export const command = (body: string, ...settings: string[]) => ({
  [COMMAND]: ["---", "description: Probes", ...settings, "---", body, ""].join("\n"),
})

/** A skill whose body starts on line 5, or as many lines later as there are settings. */
export const skill = (body: string, ...settings: string[]) => ({
  [SKILL]: ["---", "name: probe", "description: Probes", ...settings, "---", body, ""].join("\n"),
})

export const server = (entry: object) => config({ mcp: { probe: entry } })

export const local = (...words: string[]) => server({ type: "local", command: words })

/** Every finding, as `severity rule`. */
export const outcome = (files: FileMap, opencode: LintOptions["opencode"] = 1) =>
  lintFiles(files, { opencode }).findings.map(({ severity, rule }) => `${severity} ${rule}`)

/** A 1.x plugin. Its hooks start on line 5. */
export const plugin = (hooks: string, top = "") => ({
  [PLUGIN]: `import { execFileSync, execSync } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
${top}
export const Probe = async ({ $, client }) => ({
${hooks}
})
`,
})

export const before = (body: string, top = "") =>
  plugin(`"tool.execute.before": async (input, output) => { ${body} },`, top)

export const after = (body: string) => plugin(`"tool.execute.after": async (input, output) => { ${body} },`)

export const onEvent = (body: string, top = "") => plugin(`event: async ({ event }) => { ${body} },`, top)

export const onConfig = (body: string) => plugin(`config: async (config) => { ${body} },`)

/** A 2.x plugin. */
export const setup = (body: string) => ({
  [PLUGIN]: `import { execSync } from "node:child_process"\nexport default { id: "probe", async setup(ctx) { ${body} } }\n`,
})

export const before2 = (body: string) => setup(`await ctx.tool.hook("execute.before", async (e) => { ${body} })`)
