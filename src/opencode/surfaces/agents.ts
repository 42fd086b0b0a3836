import type { Part } from "../../facts/surfaces.js"
import { listAgentFiles } from "../config/agent-files.js"
import { parseFrontMatter } from "../config/front-matter.js"
import { dropped } from "../config/reading.js"
import { entriesOf, entryOf, fieldOf, type ConfigNode } from "../config/tree.js"
import { configFolders } from "../tools/folders.js"
import { checkVariables } from "./exposures.js"
import { ignoredLimits, ignoredSwitches } from "./foreign-limits.js"
import type { Survey } from "./survey.js"

const OWN_KEYS = ["tools", "permission", "permissions", "disable", "disabled"]
const MAY_HOLD_LIMIT = /^(?:[\w-]+tools|enabled?|active)\s*:/im

const UNLIMITED = dropped("the limit does not apply")
const STAYS_ON = dropped("the agent stays available")

/** Reads the agents' prompts. Their rules, and files that cannot be read, are the business of the permissions. */
export function readAgentPrompts(survey: Survey): void {
  const { layout, files, documents } = survey.setting
  for (const document of documents) {
    checkLimits(survey, document, "")
    for (const section of ["agent", "agents", "mode"])
      for (const { key, keySpan, value } of entriesOf(fieldOf(document, section))) {
        const part: Part = { kind: "agent", name: key, span: keySpan }
        for (const node of ["prompt", "system", "description"].map((field) => fieldOf(value, field))) {
          survey.addConfigProse(part, node)
          checkVariables(survey, part, node, undefined)
        }
        checkAgent(survey, value, `${section}.${key}.`)
      }
  }
  for (const { file, name } of configFolders(layout, files, "nearest-first").flatMap((it) =>
    listAgentFiles(it, files),
  )) {
    const content = files.read(file)
    if (!("text" in content)) continue
    survey.addFileProse({ kind: "agent", name, span: { file, start: 0, end: 0 } }, file, content.text)
    const parsed = MAY_HOLD_LIMIT.test(content.text) ? parseFrontMatter(file, content.text) : undefined
    if (parsed && "tree" in parsed) checkAgent(survey, parsed.tree, "")
  }
}

function checkAgent(survey: Survey, agent: ConfigNode, prefix: string): void {
  checkLimits(survey, agent, prefix)
  if (entryOf(agent, "disable") ?? entryOf(agent, "disabled")) return
  const advice = `Write \`${prefix.startsWith("agents.") ? "disabled" : "disable"}: true\`.`
  survey.reading.report(ignoredSwitches(agent, { prefix, advice, own: OWN_KEYS }), STAYS_ON)
}

/** A Markdown agent that also has rules which OpenCode reads serves several clients. */
function checkLimits(survey: Survey, holder: ConfigNode, prefix: string): void {
  if (holder.span.file.endsWith(".md") && ["tools", "permission", "permissions"].some((key) => entryOf(holder, key)))
    return
  const advice = "Write the limit as rules under `permission`, and remove this key."
  survey.reading.report(ignoredLimits(holder, { prefix, advice, own: OWN_KEYS }), UNLIMITED)
}
