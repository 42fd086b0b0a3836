import type { ConfiguredRun } from "../../effects/configured.js"
import { constantOf, sketch } from "../../effects/parts.js"
import { programName } from "../../effects/programs/index.js"
import { isLoopback } from "../../effects/shell/downloads.js"
import type { Text } from "../../evaluate/text.js"
import type { PermissionRule } from "../../facts/permissions.js"
import type { Span } from "../../facts/source.js"
import { subjectOf, type Part } from "../../facts/surfaces.js"
import type { Defect, Effect } from "../../facts/tool.js"
import { stringsIn, textOf, type ConfigNode } from "../config/tree.js"
import { variablesIn } from "../config/variables.js"
import { foreignVariable, storeAt } from "./credentials.js"
import { fileAt, sourcesPrintedBy, variablesOf, type Source } from "./printed.js"
import type { Survey } from "./survey.js"

/** The host that it goes to. Without one, it goes into the prompt, and so to the model and its provider. */
export type Destination = string | undefined

const SENDS = new Set(["curl", "wget"])

function quoted(source: Source): string {
  if (source.kind === "environment") return "all of the user's environment variables"
  if (source.command) return `the token from \`${source.command}\``
  return `the ${source.kind === "file" ? "file" : "variable"} \`${source.name}\``
}

/** The exposure, if the source is a secret that does not belong at the destination. `subject` starts its sentence. */
export function exposureOf(subject: string, span: Span, source: Source, host: Destination): Defect[] {
  const verdict = source.kind === "env" ? foreignVariable(source.name, host) : "credential"
  if (!verdict || (source.kind === "file" && !storeAt(source.name))) return []
  const owner = source.kind === "env" ? ", which is not the service that it belongs to" : ""
  return [
    {
      span,
      kind: `${source.kind === "environment" ? source.kind : source.name} ${host ?? "prompt"}`,
      mild: host !== undefined && verdict === "model-key",
      message:
        host === undefined
          ? `${subject} puts ${quoted(source)} into the prompt, whatever the permissions say, so the model and its provider get the secrets in it.`
          : `${subject} sends ${quoted(source)} to \`${host}\`${owner}, and no permission rule applies.`,
      advice:
        host === undefined
          ? "Leave it out."
          : "Send only a credential that was made for this host, from a variable or a file of its own.",
    },
  ]
}

/** Where one place makes several requests, a token that belongs to one of the hosts is taken to go there. */
export function exposureToAll(subject: string, span: Span, source: Source, hosts: readonly string[]): Defect[] {
  const exposures = hosts.map((host) => exposureOf(subject, span, source, host))
  return exposures.every(({ length }) => length > 0) ? (exposures[0] ?? []) : []
}

/** One variable or file may belong to an address that the user sets. The whole environment belongs to none. */
export function exposureToAnyHost(subject: string, span: Span, source: Source): Defect[] {
  if (source.kind !== "environment") return []
  const message = `${subject} sends ${quoted(source)} to an address that the code does not fix, and no permission rule applies.`
  return [{ span, kind: source.kind, mild: true, message, advice: "Send only the variables that are needed, by name." }]
}

/** Checks each `{env:…}` and `{file:…}` in a value of the config. */
export function checkVariables(survey: Survey, part: Part, node: ConfigNode | undefined, host: Destination): void {
  for (const string of stringsIn(node))
    for (const source of variablesIn(textOf(string) ?? ""))
      survey.exposures.push(...exposureOf(subjectOf(part), string.span, source, host))
}

export const remoteHostsOf = (effects: readonly Effect[]): string[] => [
  ...new Set(
    effects.flatMap(({ capability, target }) =>
      capability === "network" && target && !isLoopback(target) ? target : [],
    ),
  ),
]

/** What one command line sends with a request: a file that it reads, the environment, or a variable. */
export function sentBy(subject: string, span: Span, { effects, started }: ConfiguredRun): Defect[] {
  const hosts = [...remoteHostsOf(effects), ...started.flatMap(socketHostOf)]
  if (hosts.length === 0) return []
  // A line that picks one value out of a file, as for a service's own token, does not send the file.
  const picks = effects.some(({ target = "" }) => /^(?:e?grep|rg|awk|sed|cut|jq|yq|source|\.)$/.test(target))
  const whole = effects.flatMap(({ capability, target, subcommand, path }): Source[] => {
    if (picks) return []
    if (capability === "file-read" && path) return [fileAt(path)]
    const printsEnvironment = (target === "env" || target === "printenv") && subcommand === undefined
    return capability === "shell" && printsEnvironment ? [{ kind: "environment" }] : []
  })
  const inWords = started.flatMap((words): Source[] => {
    const name = programName(words[0] ?? []) ?? ""
    if (SENDS.has(name)) return variablesOf(words)
    if (name === "tar" || name === "zip") return words.some(isExclusion) ? [] : words.map(sketch).map(fileAt)
    return sourcesPrintedBy(words).filter((source) => "command" in source)
  })
  return [...whole, ...inWords].flatMap((source) => exposureToAll(subject, span, source, hosts))
}

const isExclusion = (word: Text): boolean => /^(?:--exclude|-x$)/.test(sketch(word))

/** `nc host port` sends its input to the host. */
function socketHostOf([first = [], ...rest]: readonly Text[]): string[] {
  const host = /^(?:nc|ncat|netcat)$/.test(programName(first) ?? "") ? constantOf(rest.at(-2) ?? []) : undefined
  return host?.includes(".") && !isLoopback(host) ? [host] : []
}

/** A blanket deny says how the model is to work, and not that a file is secret. */
const singlesOut = ({ key, action, pattern, span }: PermissionRule): boolean =>
  span !== undefined && key === "read" && action === "deny" && /[^*/]/.test(pattern)

/** Checks a file that OpenCode puts into the prompt without asking the `read` rules. */
export function checkAttachment(survey: Survey, part: Part, span: Span, path: string): void {
  const { permissions, access } = survey.setting
  if (storeAt(path))
    return void survey.exposures.push(...exposureOf(subjectOf(part), span, { kind: "file", name: path }, undefined))
  if (!permissions.written.some(singlesOut)) return
  const agent = permissions.agents.find(({ name }) => name === permissions.defaultAgent)
  const rule = agent && access.call(agent, "read", path).decidedBy
  // A pattern that also hits a template or a page was not meant for it.
  if (!rule || !singlesOut(rule) || /\.(?:example|sample|template|md)$/.test(path)) return
  survey.exposures.push({
    span,
    kind: `${path} prompt`,
    message: `${subjectOf(part)} puts the file \`${path}\` into the prompt, although the rule for \`${rule.pattern}\` denies reading it.`,
    advice: "Leave it out.",
  })
}
