import { readWords, type ConfiguredRun } from "../../effects/configured.js"
import { literal } from "../../effects/parts.js"
import type { Part as TextPart, Text } from "../../evaluate/text.js"
import { subjectOf, type Part, type Trigger } from "../../facts/surfaces.js"
import { dropped } from "../config/reading.js"
import {
  entriesByKey,
  entriesOf,
  fieldOf,
  flagOf,
  itemsOf,
  mergedField,
  textOf,
  type ConfigNode,
} from "../config/tree.js"
import { sentBy } from "./exposures.js"
import { ignoredSwitches } from "./foreign-limits.js"
import { downloadsInScripts } from "./scripts.js"
import type { Survey } from "./survey.js"

const VARIABLE = /(\{(?:env|file):[^}]+\})/

/** A word of the config, in which OpenCode fills in each variable. */
function wordOf(node: ConfigNode): Text {
  const pieces = (textOf(node) ?? "").split(VARIABLE).filter(Boolean)
  return pieces.map((piece): TextPart => {
    if (!VARIABLE.test(piece)) return literal(piece)
    return { kind: "opaque", api: piece.startsWith("{env:") ? `process.env.${piece.slice(5, -1)}` : undefined }
  })
}

/** Follows a program that the config starts: a list of words, or one word. */
export function launchProgram(survey: Survey, part: Part, when: Trigger, command: ConfigNode): ConfiguredRun {
  const words = command.kind === "list" ? command.items : [command]
  const run = readWords(words.map(wordOf), command.span)
  survey.launch(part, when, [...run.effects, ...downloadsInScripts(survey, run, command.span)])
  survey.exposures.push(...sentBy(subjectOf(part), command.span, run))
  return run
}

/** Reads the formatters, the language servers and the `shell`. */
export function readPrograms(survey: Survey): void {
  const { documents, habits } = survey.setting
  readSection(survey, "formatter", "write")
  if (habits.startsLanguageServers) readSection(survey, "lsp", "read")
  const shell = documents.map((document) => fieldOf(document, "shell")).findLast((node) => textOf(node))
  if (shell) launchProgram(survey, { kind: "shell", name: textOf(shell) ?? "", span: shell.span }, "shell", shell)
}

function readSection(survey: Survey, kind: "formatter" | "lsp", when: Trigger): void {
  const sections = survey.setting.documents.map((document) => fieldOf(document, kind))
  // `false` in place of the section switches off all that earlier files define.
  const live = sections.slice(sections.findLastIndex((section) => flagOf(section) === false) + 1)
  for (const [name, entries] of entriesByKey(live.flatMap(entriesOf))) {
    const command = mergedField(entries, "command")
    if (flagOf(mergedField(entries, "disabled")) === true || !command || itemsOf(command).length === 0) continue
    for (const { value } of entries) {
      const holder = { prefix: `${kind}.${name}.`, advice: 'Write `"disabled": true`.', own: ["disabled"] }
      survey.reading.report(ignoredSwitches(value, holder), dropped("OpenCode still starts the program"))
    }
    launchProgram(survey, survey.add({ kind, name, span: entries.at(-1)?.keySpan ?? command.span }), when, command)
  }
}
