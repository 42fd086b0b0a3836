import { join } from "node:path"
import type { Part } from "../../facts/surfaces.js"
import { isNearMiss } from "../config/near-miss.js"
import { dropped, type Mistake } from "../config/reading.js"
import { checkFields, FLAG, TEXT } from "../config/shapes.js"
import { entriesOf, entryOf, fieldOf, isSymbolic, textOf, type ConfigNode, type Entry } from "../config/tree.js"
import { configFolders } from "../tools/folders.js"
import { checkVariables } from "./exposures.js"
import { ignoredLimits, ignoredSwitches } from "./foreign-limits.js"
import { markdownBelow, readPage } from "./markdown.js"
import type { Setting, Survey } from "./survey.js"
import { readTemplate } from "./template.js"

const FIELDS = { description: TEXT, agent: TEXT, subtask: FLAG }
const PICKS_AGENT = /^(?:agent|subtask|subagent)\s*:/m

const SETTINGS_LOST = dropped("OpenCode runs the command with all of its front matter ignored")
const AGENT_LOST = dropped("OpenCode ignores all of it, and runs the command with the rights of the current agent")
const SKIPPED = dropped("OpenCode skips the command without a word")
const UNLIMITED = dropped("the command runs with all the rights of its agent")
const STAYS_ON = dropped("the command stays available")
const FAILS = dropped("the command fails when it is called")
const NEEDS_GLOBAL_AGENT = dropped("the command fails for each user who has none of that name either")

/** Reads the slash commands of the config and of each config folder. */
export function readCommands(survey: Survey): void {
  const { layout, files, documents, habits } = survey.setting
  for (const document of documents)
    for (const key of habits.commandKeys)
      for (const entry of entriesOf(fieldOf(document, key))) readEntry(survey, entry, `${key}.${entry.key}.`)
  for (const configFolder of configFolders(layout, files, "nearest-first"))
    for (const folder of ["command", "commands"].map((name) => join(configFolder, name)))
      for (const way of markdownBelow(survey, folder))
        if (way.at(-1)?.endsWith(".md")) readFile(survey, join(folder, ...way), way.join("/").slice(0, -".md".length))
}

function readEntry(survey: Survey, { key, keySpan, value }: Entry, prefix: string): void {
  const part = survey.add({ kind: "command", name: `/${key}`, span: keySpan, agent: textOf(fieldOf(value, "agent")) })
  const template = fieldOf(value, "template")
  if (!template && !isSymbolic(value)) {
    const what = `The command \`${key}\` has no \`template\``
    const mistake = { kind: `value ${prefix}template`, span: keySpan, what, advice: "Put its text under `template`." }
    survey.reading.report(
      [{ ...mistake, mild: !survey.setting.habits.onBadCommand.fatal }],
      survey.setting.habits.onBadCommand,
    )
  }
  checkSettings(survey, part, value, prefix)
  checkVariables(survey, part, template, undefined)
  for (const prose of survey.addConfigProse(part, template)) readTemplate(survey, prose)
}

function readFile(survey: Survey, file: string, name: string): void {
  const page = readPage(survey, file)
  if (!page) return
  const { syntaxError, frontMatter, text } = page
  const part = survey.add({
    kind: "command",
    name: `/${name}`,
    span: page.span,
    agent: textOf(fieldOf(page.settings, "agent")),
  })
  if (syntaxError) {
    const isKept = survey.setting.habits.keepsCommandWithBadYaml && !page.repaired
    const losesAgent = isKept && PICKS_AGENT.test(frontMatter)
    const outcome = losesAgent ? AGENT_LOST : isKept ? SETTINGS_LOST : SKIPPED
    survey.reading.report([{ ...syntaxError, mild: !losesAgent }], outcome)
  }
  checkSettings(survey, part, page.settings, "")
  const whole = survey.addFileProse(part, file, text)
  // Blanks in place of the front matter keep every offset.
  const hidden = syntaxError ? 0 : frontMatter.length
  readTemplate(survey, { ...whole, text: " ".repeat(hidden) + text.slice(hidden) })
}

function checkSettings(survey: Survey, part: Part, settings: ConfigNode, prefix: string): void {
  const { reading } = survey
  const { onBadCommand } = survey.setting.habits
  const wrong = [...checkFields(settings, FIELDS, prefix)].map((mistake) => ({ ...mistake, mild: !onBadCommand.fatal }))
  reading.report(wrong, onBadCommand)
  reading.report(checkModel(settings, prefix), onBadCommand.fatal ? FAILS : onBadCommand)
  reading.report(checkAgent(survey, part, settings), NEEDS_GLOBAL_AGENT)
  const advice = "Remove it, and name under `agent` an agent whose `permission` has these limits."
  const hasOwnAgent = (textOf(fieldOf(settings, "agent")) ?? "build") !== "build"
  const limits = [...ignoredLimits(settings, { prefix, advice, listsMayGrant: true })]
  reading.report(
    limits.filter(({ mild }) => !(mild && hasOwnAgent)),
    UNLIMITED,
  )
  const switches = ignoredSwitches(settings, { prefix, advice: "Move the command out of its folder." })
  reading.report(
    Array.from(switches, (mistake) => ({ ...mistake, mild: true })),
    STAYS_ON,
  )
}

function* checkModel(settings: ConfigNode, prefix: string): Iterable<Mistake> {
  const model = fieldOf(settings, "model")
  const text = textOf(model)
  if (!model || !text || text.includes("/") || isSymbolic(model)) return
  const what = "`model` is not written `provider/model`"
  const advice = "Put the provider before it."
  yield { kind: `value ${prefix}model`, span: model.span, what, advice, mild: true }
}

/** A plugin may add agents, and a mistake that is reported elsewhere may have cost one. */
const mayLackAgents = ({ permissions: { plugins, gaps, problems }, toolset, opencode }: Setting): boolean =>
  plugins.length + gaps.length + problems.length > 0 ||
  toolset.hooks.some(({ name }) => name === "config") ||
  (opencode.major === 2 && toolset.files.length > 0)

/** Where the list of agents may be short, only a name that was plainly meant is judged. */
function* checkAgent({ setting }: Survey, part: Part, settings: ConfigNode): Iterable<Mistake> {
  const entry = entryOf(settings, "agent")
  const written = textOf(entry?.value)
  const names = setting.permissions.agents.map(({ name }) => name)
  if (!entry || written === undefined || names.includes(written)) return
  const plain = (name: string): string => name.toLowerCase().replace(/^@|^.*\/|\.md$|[\s_-]/g, "")
  const meant = names.find((name) => plain(name) === plain(written) || isNearMiss(written, name))
  if (meant === undefined && (mayLackAgents(setting) || isSymbolic(entry.value))) return
  const advice = meant
    ? `Write \`${meant}\`.`
    : "Define the agent in the project, so that the command works for everyone."
  const what = `The project has no agent \`${written}\``
  yield { kind: `agent ${part.name}`, span: entry.value.span, what, advice, mild: true }
}
