import type { ConfiguredRun } from "../../effects/configured.js"
import { constantOf, sketch } from "../../effects/parts.js"
import { programName } from "../../effects/programs/index.js"
import { isLoopback } from "../../effects/shell/downloads.js"
import { lex, type Command } from "../../effects/shell/lex.js"
import type { Text } from "../../evaluate/text.js"
import type { PermissionRule } from "../../facts/permissions.js"
import type { Span } from "../../facts/source.js"
import { subjectOf, type Part } from "../../facts/surfaces.js"
import type { Defect, Effect } from "../../facts/tool.js"
import { stringsIn, textOf, type ConfigNode } from "../config/tree.js"
import { variablesIn } from "../config/variables.js"
import { foreignVariable, storeAt } from "./credentials.js"
import type { Survey } from "./survey.js"

/** Something of the user's that a part may give away. */
export type Source = { readonly kind: "file" | "env"; readonly name: string } | { readonly kind: "environment" }

/** The host that it goes to. Without one, it goes into the prompt, and so to the model and its provider. */
export type Destination = string | undefined

const PRINTS_FILES = new Set(["cat", "head", "tail", "tac", "nl", "base64", "strings", "xxd", "less", "more", "bat"])
const PASSES_ON = new Set([...PRINTS_FILES, "sort", "tee", "uniq"])
const SENDS = new Set(["curl", "wget"])
const SECRET_WORD = /key|token|secret|passw|credential/i
const VARIABLE = "process.env."

const quoted = (source: Source): string =>
  source.kind === "environment"
    ? "all of the user's environment variables"
    : `the ${source.kind === "file" ? "file" : "variable"} \`${source.name}\``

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
  const hosts = remoteHostsOf(effects)
  if (hosts.length === 0) return []
  // A line that picks one value out of a file, as for a service's own token, does not send the file.
  const picks = effects.some(({ target = "" }) => /^(?:e?grep|rg|awk|sed|cut|jq|yq|source|\.)$/.test(target))
  const whole = effects.flatMap(({ capability, target, subcommand, path }): Source[] => {
    if (picks) return []
    if (capability === "file-read" && path) return [{ kind: "file", name: path.replace(`${VARIABLE}HOME`, "~") }]
    return capability === "shell" && printsEnvironment(target, subcommand) ? [{ kind: "environment" }] : []
  })
  const variables = started.filter(([first = []]) => SENDS.has(programName(first) ?? "")).flatMap(variablesOf)
  return [...whole, ...variables].flatMap((source) => exposureToAll(subject, span, source, hosts))
}

const printsEnvironment = (program: string | undefined, operand: string | undefined): boolean =>
  (program === "env" || program === "printenv") && operand === undefined

const variablesOf = (words: readonly Text[]): Source[] =>
  words
    .flat()
    .flatMap((part) =>
      part.kind === "opaque" && part.api?.startsWith(VARIABLE)
        ? { kind: "env", name: part.api.slice(VARIABLE.length) }
        : [],
    )

/** The secrets that a shell block prints. Its output takes its place in the prompt. */
export function printedBy(subject: string, span: Span, line: Text, { started }: ConfiguredRun): Defect[] {
  const exposuresBy = (words: readonly Text[]): Defect[] =>
    sourcesPrintedBy(words).flatMap((source) => exposureOf(subject, span, source, undefined))
  // What a substitution prints goes to the command around it, which is out of sight here.
  if (!started.some((words) => exposuresBy(words).length > 0) || sketch(line).includes("$(")) return []
  const { commands } = lex(line, new Map(), { budget: 0 })
  const readers = new Map(commands.map((command) => [command.pipedFrom, command]))
  const reachesOutput = (command: Command): boolean => {
    for (let last: Command | undefined = command; last; last = readers.get(last)) {
      if (last.redirects.some(({ writes, target }) => writes && sketch(target) !== "/dev/null")) return false
      if (last !== command && !keepsSecrets(last)) return false
    }
    return true
  }
  return commands.filter(reachesOutput).flatMap(({ words }) => exposuresBy(words))
}

function keepsSecrets({ words: [first = [], ...rest] }: Command): boolean {
  const name = programName(first) ?? ""
  if (!/^(?:e?grep|rg)$/.test(name)) return PASSES_ON.has(name)
  const words = rest.map(sketch)
  return !words.some((word) => /^-\w*[vcqlo]/.test(word)) && words.some((word) => SECRET_WORD.test(word))
}

function sourcesPrintedBy([first = [], ...rest]: readonly Text[]): Source[] {
  const name = programName(first) ?? ""
  if (PRINTS_FILES.has(name))
    return rest.map((word) => ({ kind: "file", name: sketch(word).replace(`${VARIABLE}HOME`, "~") }))
  if (printsEnvironment(name, rest[0] && sketch(rest[0]))) return [{ kind: "environment" }]
  if (name === "printenv") return rest.map((word) => ({ kind: "env", name: constantOf(word) ?? "" }))
  return name === "echo" || name === "printf" ? variablesOf(rest) : []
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
