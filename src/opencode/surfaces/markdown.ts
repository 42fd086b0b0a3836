import { join } from "node:path"
import { startOf, type Span } from "../../facts/source.js"
import { frontMatterEnd, parseFrontMatter } from "../config/front-matter.js"
import type { Mistake } from "../config/reading.js"
import { objectOf, type ConfigObject } from "../config/tree.js"
import type { Survey } from "./survey.js"

const DEEPEST_FOLDER = 8
const NEVER_WALKED = new Set(["node_modules", ".git"])

/** A Markdown file with front matter, as a command and a skill are. */
export interface Page {
  readonly file: string
  readonly text: string
  /** Its first line. */
  readonly span: Span
  /** Empty where the front matter is missing or is not valid. */
  readonly settings: ConfigObject
  readonly syntaxError?: Mistake
  /** OpenCode rewrote the front matter for a second attempt. */
  readonly repaired?: boolean
  readonly frontMatter: string
}

export function readPage(survey: Survey, file: string): Page | undefined {
  const text = survey.read(file)
  if (text === undefined) return undefined
  const span = { file, start: 0, end: /^.*/.exec(text)?.[0].length ?? 0 }
  const page = { file, text, span, settings: objectOf(span, []), frontMatter: text.slice(0, frontMatterEnd(text)) }
  const parsed = parseFrontMatter(file, text)
  if ("unknown" in parsed) return void survey.reading.cannotRead(parsed.span, parsed.unknown)
  if ("error" in parsed) {
    const what = `The front matter is not valid YAML (${parsed.error})`
    const advice = "Put a value that starts with `[`, `{`, `*` or `@` between quotes, and write each key once."
    return { ...page, repaired: parsed.repaired, syntaxError: { kind: "syntax", span: parsed.span, what, advice } }
  }
  if (!survey.reading.admit(parsed.tree)) return undefined
  return parsed.tree.kind === "object" ? { ...page, settings: parsed.tree } : page
}

/** The Markdown files at or below a folder, each as the names that lead to it. */
export function markdownBelow(survey: Survey, top: string): string[][] {
  const { files } = survey.setting
  function walk(folder: string, way: readonly string[], isInSkill: boolean): string[][] {
    const entries = files.list(folder)
    const holdsSkill = isInSkill || entries.some(({ name }) => name === "SKILL.md")
    return entries.flatMap(({ name, kind }) => {
      const path = join(folder, name)
      if (kind !== "folder" && /\.md$/i.test(name)) return [[...way, name]]
      if (kind === "file" || NEVER_WALKED.has(name)) return []
      // A link that cannot be followed may be a whole skill. Beside a skill's own file it is only one of its assets.
      if (kind === "other" && !holdsSkill) survey.read(path)
      if (kind === "other") return []
      if (way.length < DEEPEST_FOLDER) return walk(path, [...way, name], holdsSkill)
      if (!holdsSkill) survey.reading.cannotRead(startOf(path), `it lies more than ${DEEPEST_FOLDER} folders deep`)
      return []
    })
  }
  if (files.kind(top) === "other") survey.read(top)
  return files.kind(top) === "folder" ? walk(top, [], false) : []
}
