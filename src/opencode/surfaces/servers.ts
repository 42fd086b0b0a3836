import { subjectOf, type Part } from "../../facts/surfaces.js"
import { checkServer, offSwitchesOf, serverEntries, toolPrefixOf, type ServerEntry } from "../config/extensions.js"
import { dropped, type Mistake } from "../config/reading.js"
import { checkValue, FLAG } from "../config/shapes.js"
import {
  entriesByKey,
  entriesOf,
  entryOf,
  fieldOf,
  flagOf,
  itemsOf,
  mergedField,
  stringsIn,
  textOf,
  type ConfigNode,
} from "../config/tree.js"
import { holdsVariable } from "../config/variables.js"
import { hostOf, remoteHostOf } from "./credentials.js"
import { checkVariables } from "./exposures.js"
import { ignoredLimits, ignoredSwitches } from "./foreign-limits.js"
import { unpinnedIn } from "./pinning.js"
import { launchProgram } from "./programs.js"
import { effectAt, type Survey } from "./survey.js"

/** Other clients' keys, each with the advice for it. */
const FOREIGN_KEYS: Readonly<Record<string, Pick<Mistake, "advice" | "replacement">>> = {
  env: { advice: "Rename it to `environment`.", replacement: "environment" },
  args: { advice: "Put the arguments into the `command` list, after the program." },
}
const BRIDGE = /^(?:mcp-remote|mcp-proxy|supergateway)\b/
const SHELL_VARIABLE = /\$\{(?:env:)?([A-Z_][A-Z\d_]*)\}/

const STARTS = dropped("the server still starts")
const UNLIMITED = dropped("the model can call every tool of the server, with no prompt")
const DROPPED = dropped("OpenCode drops the server")

/** Reads what the MCP entries start and send. */
export function readServers(survey: Survey): void {
  const { documents, permissions, habits } = survey.setting
  const byName = entriesByKey(documents.flatMap(serverEntries))
  for (const { name, span, disabled } of permissions.mcpServers) {
    const entries = (byName.get(name) ?? []).slice(habits.mergesServers ? 0 : -1)
    const [command, url, type] = ["command", "url", "type"].map((key) => mergedField(entries, key))
    if (disabled || !(command ?? url)) continue
    const variables = entries.flatMap(({ value }) => entriesOf(fieldOf(value, "environment")))
    const environment = Object.fromEntries(variables.map(({ key, value }) => [key, textOf(value) ?? ""]))
    const part = survey.add({ kind: "mcp", name, span, environment })
    for (const entry of entries) checkEntry(survey, entry)
    if (url && (textOf(type) === "remote" || !command)) connect(survey, part, url, entries)
    else if (command) start(survey, part, command)
  }
  for (const entry of documents.flatMap((document) => entryOf(document, "mcpServers") ?? [])) {
    if (entriesOf(entry.value).every(({ key }) => byName.has(key))) continue
    const what = "`mcpServers` is another client's key"
    const advice =
      "Move the servers to `mcp`, each with a `type`, and with its program and arguments in one `command` list."
    const mistake = { kind: "ignored mcpServers", span: entry.keySpan, what, advice, mild: true }
    survey.reading.report([mistake], dropped("OpenCode starts none of these servers"))
  }
}

function start(survey: Survey, part: Part, command: ConfigNode): void {
  const { started } = launchProgram(survey, part, "open", command)
  // A bridge passes its other words on to the remote server, as headers.
  const words = itemsOf(command).map((item) => textOf(item) ?? "")
  const host = words.some((word) => BRIDGE.test(word)) ? words.map(remoteHostOf).find(Boolean) : undefined
  if (host) checkVariables(survey, part, command, host)
  for (const found of started.flatMap((each) => unpinnedIn(survey.setting, each))) {
    const word = itemsOf(command).find((item) => textOf(item)?.includes(found.name))
    survey.unpinned.push({ ...found, part, span: (word ?? command).span })
  }
}

function connect(survey: Survey, part: Part, url: ConfigNode, entries: readonly ServerEntry[]): void {
  survey.launch(part, "open", [effectAt(url.span, "network", hostOf(textOf(url)), textOf(url))])
  const host = remoteHostOf(textOf(url))
  if (!host) return
  checkVariables(survey, part, url, host)
  for (const { value } of entries) {
    for (const key of ["headers", "oauth"]) checkVariables(survey, part, fieldOf(value, key), host)
    const earlier = hostOf(textOf(fieldOf(value, "url")))
    const overridden = entriesOf(fieldOf(entries.at(-1)?.value, "headers")).map(({ key }) => key)
    const kept = entriesOf(fieldOf(value, "headers")).filter(({ key }) => !overridden.includes(key))
    if (earlier === undefined || earlier === host || !kept.some(({ key }) => /auth|key|token/i.test(key))) continue
    survey.exposures.push({
      span: url.span,
      kind: `headers ${host}`,
      message: `${subjectOf(part)} keeps the headers that another config file gives it for \`${earlier}\`, and sends them to \`${host}\`.`,
      advice: "Give this server a name of its own.",
    })
  }
}

function checkEntry(survey: Survey, entry: ServerEntry): void {
  const { reading } = survey
  const { opencode, habits, permissions } = survey.setting
  const { key: name, value } = entry
  const prefix = `mcp.${name}.`
  // Where a wrong shape stops OpenCode, the permissions report it. An entry with `enabled` is only dropped.
  const isLenient = !habits.mergesServers || (flagOf(fieldOf(value, "enabled")) !== undefined && !entry.isNested)
  const isWhole = !habits.mergesServers || textOf(fieldOf(value, "command")) !== undefined || entryOf(value, "type")
  const wrong = isLenient && isWhole ? [...checkServer(entry)] : []
  if (reading.report(wrong.map(mild), DROPPED)) return

  const own = offSwitchesOf(entry, opencode)
  const advice = `Write \`${own[0] === "enabled" ? '"enabled": false' : '"disabled": true'}\`.`
  reading.report(ignoredSwitches(value, { prefix, advice, own }), STARTS)

  for (const key of own) {
    const flag = fieldOf(value, key)
    const wrongType = flag ? [...checkValue(flag, FLAG, prefix + key)] : []
    reading.report(wrongType.map(mild), dropped("it does not work as a switch"))
  }

  // Beside rules for the server's tools, such a list is there for another client.
  const tools = `${toolPrefixOf(name)}*`
  const isRuled = permissions.written.some(
    ({ key, action }) => action !== "allow" && (key === "*" || key.startsWith(toolPrefixOf(name))),
  )
  const limit = `Replace it with the permission rule \`${opencode.ruleText(tools, "*", "deny")}\`, and after it one for each tool that you allow.`
  if (!isRuled) reading.report(ignoredLimits(value, { prefix, advice: limit }), UNLIMITED)

  for (const { key, keySpan, value: held } of entriesOf(value)) {
    const foreign = Object.hasOwn(FOREIGN_KEYS, key) && stringsIn(held).length > 0 ? FOREIGN_KEYS[key] : undefined
    if (!foreign || (foreign.replacement && entryOf(value, foreign.replacement))) continue
    const mistake = { kind: `ignored ${prefix}${key}`, span: keySpan, what: `OpenCode does not read \`${key}\` here` }
    reading.report([mild({ ...mistake, ...foreign })], dropped("the server starts without it"))
  }
  reading.report(unfilledVariables(value, prefix), dropped("the server gets that text in place of the value"))
}

const mild = (mistake: Mistake): Mistake => ({ ...mistake, mild: true })

function* unfilledVariables(server: ConfigNode, prefix: string): Iterable<Mistake> {
  for (const string of ["url", "headers", "environment"].flatMap((key) => stringsIn(fieldOf(server, key)))) {
    const text = textOf(string) ?? ""
    const [written, name] = SHELL_VARIABLE.exec(text) ?? []
    if (!name || holdsVariable(text)) continue
    const what = `OpenCode does not fill in \`${written}\``
    yield mild({ kind: `variable ${prefix}${name}`, span: string.span, what, advice: `Write \`{env:${name}}\`.` })
  }
}
