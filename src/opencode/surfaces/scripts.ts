import { resolve } from "node:path"
import { readShellText, type ConfiguredRun } from "../../effects/configured.js"
import { constantOf, literal } from "../../effects/parts.js"
import { programName } from "../../effects/programs/index.js"
import type { Text } from "../../evaluate/text.js"
import type { Span } from "../../facts/source.js"
import type { Effect } from "../../facts/tool.js"
import type { Survey } from "./survey.js"

const SHELL = /^(?:(?:ba|da|z|k)?sh|source|\.)$/
const SHELL_SHEBANG = /^#!.*\b(?:ba|da|z|k)?sh\b/
const MAY_DOWNLOAD_OR_START = /\b(?:curl|wget)\b|\.sh\b/
const LONGEST_SCRIPT = 100_000

/** The downloads that the project's shell scripts run, where a command or a setting starts one. */
export function downloadsInScripts(survey: Survey, run: ConfiguredRun, span: Span): Effect[] {
  const found: Effect[] = []
  const scripts = new Map(run.started.flatMap((words) => scriptIn(survey, words)))
  // The loop also meets the scripts that it adds.
  for (const [written, text] of scripts) {
    if (!MAY_DOWNLOAD_OR_START.test(text)) continue
    if (text.length > LONGEST_SCRIPT) {
      const message = `The script \`${written}\` has more than ${LONGEST_SCRIPT.toLocaleString("en")} characters, and was not read.`
      survey.reading.gaps.push({ span, extent: "value", message })
      continue
    }
    const { effects, started } = readShellText([literal(text.replaceAll("\r\n", "\n"))], span)
    found.push(...effects.filter(({ downloaded }) => downloaded).map((effect) => ({ ...effect, inScript: written })))
    for (const [name, inner] of started.flatMap((words) => scriptIn(survey, words))) scripts.set(name, inner)
  }
  return found
}

/** The path and the text of the shell script that these words start, if it is a file of the project. */
function scriptIn(survey: Survey, [first = [], ...rest]: readonly Text[]): [string, string][] {
  const { files, layout } = survey.setting
  const isShell = SHELL.test(programName(first) ?? "")
  const written = isShell ? rest.map(constantOf).find((word) => !word?.startsWith("-")) : constantOf(first)
  if (written === undefined || (!isShell && !written.includes("/"))) return []
  const file = resolve(layout.root, written)
  if (!survey.covers(file) || files.kind(file) !== "file") return []
  // A file with no such sign may be a compiled program, which is no gap.
  const isKnownScript = isShell || file.endsWith(".sh")
  const content = isKnownScript ? { text: survey.read(file) } : files.read(file)
  const text = "text" in content ? content.text : undefined
  return text !== undefined && (isKnownScript || SHELL_SHEBANG.test(text)) ? [[written, text]] : []
}
