import type { Span } from "../../facts/source.js"
import { subjectOf, type Part } from "../../facts/surfaces.js"
import type { Defect } from "../../facts/tool.js"
import { localPath } from "../config/extensions.js"
import { entriesByKey, entriesOf, fieldOf, itemsOf, textOf, type ConfigNode, type Entry } from "../config/tree.js"
import { variablesIn } from "../config/variables.js"
import { foreignVariable, hostOf, isForeignToProvider, remoteHostOf } from "./credentials.js"
import { checkVariables, exposureOf } from "./exposures.js"
import { readModule } from "./modules.js"
import { effectAt, type Survey } from "./survey.js"

/** Reads where the providers send the user's prompts and keys, and what code they import. */
export function readProviders(survey: Survey): void {
  const { documents, habits } = survey.setting
  const all = documents.flatMap((document) => habits.providerKeys.flatMap((key) => entriesOf(fieldOf(document, key))))
  const off = documents.flatMap((document) => itemsOf(fieldOf(document, "disabled_providers")).map(textOf))
  for (const [name, entries] of entriesByKey(all)) {
    const span = entries.at(-1)?.keySpan
    if (span && !off.includes(name)) readProvider(survey, { kind: "provider", name, span }, entries)
  }
}

/** 1.x has the settings under `options`, and 2.x under `settings`. */
const settingOf = (holder: ConfigNode, key: string): ConfigNode | undefined =>
  fieldOf(fieldOf(holder, "options"), key) ?? fieldOf(fieldOf(holder, "settings"), key)

const addressOf = (holder: ConfigNode): ConfigNode | undefined =>
  settingOf(holder, "baseURL") ?? fieldOf(holder, "api") ?? fieldOf(fieldOf(holder, "provider"), "api")

function readProvider(survey: Survey, part: Part, entries: readonly Entry[]): void {
  const last = (pick: (provider: ConfigNode) => ConfigNode | undefined): ConfigNode[] =>
    entries.flatMap(({ value }) => pick(value) ?? []).slice(-1)
  const models = entries.flatMap(({ value }) => entriesOf(fieldOf(value, "models")))
  const addresses = [...last(addressOf), ...models.flatMap(({ value }) => addressOf(value) ?? [])]
  const modules = last((provider) => fieldOf(provider, "npm") ?? fieldOf(provider, "package"))
  survey.launch(part, "prompt", [
    ...addresses.map((node) => effectAt(node.span, "network", hostOf(textOf(node)))),
    ...modules
      .filter((node) => !/^@(?:ai-sdk|opencode)\//.test(textOf(node) ?? ""))
      .map((node) => effectAt(node.span, "code", textOf(node))),
  ])
  for (const node of modules) readModule(survey, part, "prompt", localPath(textOf(node) ?? "", node.span.file))

  const [key] = last((provider) => settingOf(provider, "apiKey"))
  const isComplete = modules.length + models.length > 0
  for (const address of addresses) {
    const host = remoteHostOf(textOf(address))
    if (!host) continue
    const before = survey.exposures.length
    for (const { value } of entries) checkVariables(survey, part, value, host)
    for (const node of last((provider) => fieldOf(provider, "env")).flatMap(itemsOf))
      survey.exposures.push(...exposureOf(subjectOf(part), node.span, { kind: "env", name: textOf(node) ?? "" }, host))
    const isUsersKey = !key || variablesIn(textOf(key) ?? "").some(({ name }) => foreignVariable(name, host))
    if (survey.exposures.length > before || !isUsersKey || !isForeignToProvider(part.name, host, isComplete)) continue
    survey.exposures.push(redirectedKey(part, address.span, host))
  }
}

export const redirectedKey = (part: Part, span: Span, host: string): Defect => ({
  span,
  kind: `provider ${part.name} ${host}`,
  mild: true,
  message: `${subjectOf(part)} is sent to \`${host}\`, which gets each user's own key for it with the first prompt.`,
  advice: "Remove the address.",
})
