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
