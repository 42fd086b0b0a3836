import { join } from "node:path"
import type { Span } from "../../facts/source.js"
import type { Files } from "../../workspace/files.js"
import { readText } from "./documents.js"
import { parseFrontMatter } from "./front-matter.js"
import { dropped, type Outcome, type Reading } from "./reading.js"
import { objectOf, type ConfigObject } from "./tree.js"

export interface AgentFile {
  readonly file: string
  /** Its path below `agent/` or `mode/`, without the extension. */
  readonly name: string
  /** It lies in `mode/` or `modes/`. */
  readonly isMode: boolean
}

/** A folder that links to its own parent would otherwise be walked until the path is too long. */
const MAX_FOLDER_DEPTH = 8

/** The Markdown agents of one config folder: those of `agent(s)/` at any depth, then those directly in `mode(s)/`. */
export function listAgentFiles(configFolder: string, files: Files): AgentFile[] {
  function* walk(folder: string, prefix: string, isMode: boolean, depth: number): Iterable<AgentFile> {
    for (const { name, kind } of files.list(folder)) {
      const file = join(folder, name)
      if (kind !== "folder") {
        if (/\.md$/i.test(name)) yield { file, name: prefix + name.slice(0, -".md".length), isMode }
      } else if (!isMode && depth < MAX_FOLDER_DEPTH) yield* walk(file, `${prefix}${name}/`, isMode, depth + 1)
    }
  }
  const present = new Set(files.list(configFolder).map(({ name }) => name))
  return ["agent", "agents", "mode", "modes"]
    .filter((name) => present.has(name))
    .flatMap((name) => [...walk(join(configFolder, name), "", name.startsWith("mode"), 0)])
}

export const AGENT_SKIPPED = dropped("OpenCode skips this agent file without a word")
export const FRONT_MATTER_IGNORED = dropped("OpenCode loads the agent with all of its front matter ignored")

const RESTRICTS = /^\s*(permissions?|tools|disabled?)\s*:/m

/**
 * The settings of an agent file; undefined when OpenCode would not load it.
 * `onBadYaml` gives the outcome of front matter that fails, by whether OpenCode tried a repaired text.
 */
export function readAgentFile(
  file: string,
  files: Files,
  reading: Reading,
  onBadYaml: (repaired: boolean) => Outcome,
): { readonly span: Span; readonly settings: ConfigObject } | undefined {
  const text = readText(file, files, reading)
  if (text === undefined) return undefined
  const span = { file, start: 0, end: /^.*/.exec(text)?.[0].length ?? 0 }
  if (!file.endsWith(".md")) {
    const mistake = {
      kind: "file-name",
      span,
      what: "The extension is not `.md` in lower case",
      mild: !RESTRICTS.test(text),
    }
    return void reading.report([{ ...mistake, advice: "Rename the file." }], AGENT_SKIPPED)
  }
  const empty = { span, settings: objectOf(span, []) }
  const parsed = parseFrontMatter(file, text)
  if ("unknown" in parsed) return void reading.cannotRead(parsed.span, parsed.unknown)
  if ("error" in parsed) {
    const outcome = onBadYaml(parsed.repaired === true)
    const what = `The front matter is not valid YAML (${parsed.error})`
    const advice = yamlAdvice(text.slice(parsed.span.start, parsed.span.end))
    reading.report([{ kind: "syntax", span: parsed.span, what, advice, mild: !RESTRICTS.test(text) }], outcome)
    return outcome === FRONT_MATTER_IGNORED ? empty : undefined
  }
  reportLateFrontMatter(file, text, reading)
  if (!reading.admit(parsed.tree)) return undefined
  return parsed.tree.kind === "object" ? { span, settings: withBlankPrompt(parsed.tree) } : empty
}

/** The text below the front matter takes the place of the prompt, so any value is accepted there. */
function withBlankPrompt(settings: ConfigObject): ConfigObject {
  const entries = new Map(settings.entries)
  for (const [key, entry] of entries)
    if (key === "prompt" || key === "system")
      entries.set(key, { ...entry, value: { kind: "scalar", span: entry.value.span, value: "" } })
  return { ...settings, entries }
}

function yamlAdvice(line: string): string {
  if (line.startsWith("*")) return 'Put a key that starts with `*` between quotes: `"*": deny`.'
  return "Indent with spaces, write each key once, and put text that holds `:`, `#` or `*` between quotes."
}

function reportLateFrontMatter(file: string, text: string, reading: Reading): void {
  const [, lead = "", block = ""] = /^(\s+)(---\r?\n[\s\S]*?\n---)/.exec(text) ?? []
  if (!RESTRICTS.test(block)) return
  const span = { file, start: lead.length, end: lead.length + "---".length }
  const what = "The front matter does not start at the very beginning of the file"
  reading.report(
    [{ kind: "syntax", span, what, advice: "Delete what comes before the first `---`." }],
    FRONT_MATTER_IGNORED,
  )
}
