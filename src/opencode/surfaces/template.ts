import { resolve } from "node:path"
import { readShellText } from "../../effects/configured.js"
import { literal } from "../../effects/parts.js"
import { subjectOf, type Prose } from "../../facts/surfaces.js"
import { checkAttachment, exposureOf, sentBy } from "./exposures.js"
import { sourcesPrintedIn } from "./printed.js"
import { effectsInScripts } from "./script-effects.js"
import { downloadsInScripts } from "./scripts.js"
import type { Survey } from "./survey.js"

// OpenCode finds these with no regard to Markdown, so a block in a code fence or an HTML comment runs too.
const SHELL_BLOCK = /!`([^`]+)`/g
const ATTACHMENT = /@(?<![\w`]@)([^\s`,]+)/g
const PLACEHOLDER = /\$(?:ARGUMENTS|\d+)/g
const LONGEST_LOOK_BACK = 2000
/** Far above real use. */
const MOST_SHELL_TEXT = 20_000
const MOST_ATTACHMENTS = 1000

export const hasShellBlock = (text: string): boolean =>
  [...text.matchAll(SHELL_BLOCK)].some(({ index }) => !endsCodeSpan(text, index))

/** In "`#REF!` and `#N/A`" the bang is the end of inline code. What OpenCode then runs is a few words of prose. */
function endsCodeSpan(text: string, bang: number): boolean {
  const lead = text.slice(Math.max(0, bang - LONGEST_LOOK_BACK), bang)
  const line = lead.slice(lead.lastIndexOf("\n") + 1)
  return /\S$/.test(line) && line.split("`").length % 2 === 0 && !line.endsWith("`")
}

/** Reads what a command's template does when the user calls it. No permission rule applies to any of it. */
export function readTemplate(survey: Survey, prose: Prose): void {
  const { part, text, spanOf } = prose
  let shellText = 0
  for (const { 0: block, 1: line = "", index } of text.includes("!`") ? text.matchAll(SHELL_BLOCK) : []) {
    const span = spanOf(index, index + block.length)
    shellText += block.length
    if (shellText > MOST_SHELL_TEXT)
      return survey.reading.cannotRead(
        span,
        `its shell blocks have more than ${MOST_SHELL_TEXT.toLocaleString("en")} characters`,
      )
    const run = readShellText([literal(line)], span)
    if (endsCodeSpan(text, index) && !run.effects.some(({ capability }) => capability === "network")) continue
    const downloads = downloadsInScripts(survey, run, span)
    const inScripts = effectsInScripts(survey, line, run, span).filter((each) => !each.downloaded || !downloads.length)
    survey.launch(part, "command", [...run.effects, ...downloads, ...inScripts])
    survey.reading.addLiteral({ span, text: line })
    survey.exposures.push(
      ...sentBy(subjectOf(part), span, run),
      // The output takes the place of the block in the prompt.
      ...sourcesPrintedIn(line).flatMap((source) => exposureOf(subjectOf(part), span, source, undefined)),
    )
    for (const { 0: placeholder, index: at } of line.matchAll(PLACEHOLDER)) {
      const start = index + "!`".length + at
      survey.placeholders.push({ part, text: placeholder, span: spanOf(start, start + placeholder.length) })
    }
  }
  if (!survey.setting.opencode.attachesMentionedFiles || !text.includes("@")) return
  // By then each shell block has given way to its output.
  const outsideBlocks = text.replace(SHELL_BLOCK, (block) => " ".repeat(block.length))
  const paths = new Set<string>()
  for (const { 1: written = "", index } of outsideBlocks.matchAll(ATTACHMENT)) {
    // A full stop ends the sentence, and is no part of the path.
    const path = written.slice(0, 1000).replace(/(?<=[^./])\.+$/, "")
    if (!/[./]/.test(path) || paths.has(path)) continue
    const span = spanOf(index, index + 1 + path.length)
    if (paths.add(path).size > MOST_ATTACHMENTS)
      return survey.reading.cannotRead(span, `it attaches more than ${MOST_ATTACHMENTS.toLocaleString("en")} files`)
    checkAttachment(survey, part, span, path)
    if (path.endsWith(".md")) survey.addPage(part, resolve(survey.setting.layout.root, path))
  }
}
