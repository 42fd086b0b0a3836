import { programNamed } from "../../src/effects/programs/index.js"
import type { AskIntent, FixIntent, Remedy } from "../../src/facts/fix.js"
import type { Hook } from "../../src/facts/hooks.js"
import type { PermissionRule } from "../../src/facts/permissions.js"
import type { Project } from "../../src/facts/project.js"
import type { Effect, Flow, Hazard, Tool } from "../../src/facts/tool.js"
import { admitsModelText, agentsOffered } from "../../src/policy/approval.js"
import { askAndRuleFix } from "../../src/policy/asking.js"
import { rulebooks } from "../../src/policy/rulebook.js"
import { isCatchAll } from "../../src/policy/wildcards/search.js"

/** An argument with such a name is there for the model to write options, or a whole command line. */
const RAW_WORDS = /(?:args?|argv|arguments|flags?|opt(?:ion)?s|command|cmd|params|extra)(?:\[\])?$/i
const SAYS_IT_READS = /\bread[- ]?only\b|\bselect\b|\bquer(?:y|ies)\b/i
const SAYS_IT_WRITES = /\b(?:insert|update|delete|writ|modif|migrat|creat|mutat|any\b|arbitrary|statement|execut)/i
const RUNS_ELSEWHERE = /^(?:ssh|adb|docker|podman|kubectl)$/
const SCRIPT = /\.[cm]?[jt]sx?$/

/** The fix of a flow: one that removes the flaw, or a prompt where the flaw is what the tool is for. */
export function fixFor(flow: Flow, owner: Tool | Hook, project: Project): FixIntent | undefined {
  if (!isInJavaScript(flow)) return undefined
  const remedy = remedyOf(flow, owner)
  const prompt = (): AskIntent | undefined => ("id" in owner ? promptFor(owner, project) : undefined)
  const otherwise = "id" in owner && isPurpose(flow, owner) ? prompt() : undefined
  if (!remedy) return otherwise
  if (remedy === "no-shell" && !leavesNoFlaw(flow, owner, () => prompt() !== undefined)) return undefined
  if (remedy === "contain-path" && runsElsewhere(flow, owner)) return undefined
  const othersWrite = remedy === "read-only" && project.toolset.tools.some((tool) => tool !== owner && writesSql(tool))
  return { kind: "mend-flow", remedy, flow, owner, othersWrite, otherwise }
}

/**
 * None where a rule would still let the ask pass unseen. An agent's own does if it is for some inputs, or in its own
 * file. Where the fix adds no rule, so does a top-level one with a wildcard, such as `"*": { "*.env": "allow" }`.
 */
function promptFor(tool: Tool, project: Project): AskIntent | undefined {
  const key = project.access.keyOf(tool.id)
  const fix = askAndRuleFix(project, tool, key)
  const outranks = (rule: PermissionRule): boolean =>
    rule.action === "allow" &&
    (rule.agent === undefined
      ? fix?.rules.length === 0 && admitsModelText(rule)
      : !isCatchAll(rule.pattern) || rule.span?.file.endsWith(".md") === true)
  const passesUnseen = agentsOffered(project, tool).some((agent) =>
    rulebooks(project).of(agent).find(key, "*", outranks),
  )
  return passesUnseen ? undefined : fix
}

/** Whether the tool exists to run what the model writes, so that only a person can tell a good value from a bad one. */
export function isPurpose(flow: Flow, tool: Tool): boolean {
  const { hazard, guard, stoppedBySchema } = flow
  if (stoppedBySchema || !isInJavaScript(flow)) return false
  if (hazard.kind === "statement") return remedyOf(flow, tool) === undefined
  // A test for one host names that host, and a deny-list means that any other will do.
  if (hazard.kind === "host" && guard && !deniesHosts(flow)) return false
  return isOpenEnded(hazard) || takesRawWords(flow)
}

/** A flaw in Python or in a shell script gets advice and no fix. */
const isInJavaScript = ({ trace, script }: Flow): boolean =>
  (script?.language ?? "javascript") === "javascript" && trace.every(({ span }) => SCRIPT.test(span.file))

const deniesHosts = ({ guard }: Flow): boolean => guard?.name.includes("deny-list") ?? false

function isOpenEnded(hazard: Hazard): boolean {
  if (hazard.kind === "host") return hazard.whole && hazard.form === undefined
  return hazard.kind === "code" ? hazard.whole : ["command", "program", "subcommand", "statement"].includes(hazard.kind)
}

/** The model is meant to write several words of the command line, options among them, or the program for `env`. */
function takesRawWords({ hazard, beneath, argument }: Flow): boolean {
  const isSplit =
    hazard.kind === "shell-text" ? hazard.quoting === "none" : hazard.kind === "option" && hazard.position !== "name"
  if (hazard.kind === "shell-text" && (beneath?.kind === "program" || beneath?.kind === "command")) return true
  return isSplit && (RAW_WORDS.test(argument) || picksSubcommand(beneath))
}

/** As in `git ${text}`. */
const picksSubcommand = (hazard: Hazard | undefined): boolean =>
  hazard?.kind === "option" ? programNamed(hazard.program)?.subcommands !== undefined : hazard?.kind === "subcommand"

/** Whether what is left once the shell is out of the way has a fix too. If not, one finding would replace another. */
function leavesNoFlaw(flow: Flow, owner: Tool | Hook, canAsk: () => boolean): boolean {
  const { beneath } = flow
  if (!beneath) return true
  if (isOpenEnded(beneath)) return beneath.kind !== "subcommand" && canAsk()
  if (beneath.kind === "path") return !runsElsewhere(flow, owner)
  return beneath.kind === "option"
    ? beneath.position !== "name"
    : ["url-path", "host", "sql-text"].includes(beneath.kind)
}

/** The worktree says nothing about the files of another machine or of a container. */
const runsElsewhere = ({ effect }: Flow, { behaviour }: Tool | Hook): boolean =>
  behaviour.effects.some((other) => isSameCall(other, effect) && RUNS_ELSEWHERE.test(other.target ?? ""))

const isSameCall = ({ span: a }: Effect, { span: b }: Effect): boolean => a.file === b.file && a.start === b.start

function remedyOf(flow: Flow, owner: Tool | Hook): Remedy | undefined {
  const { hazard } = flow
  if (takesRawWords(flow)) return undefined
  switch (hazard.kind) {
    case "shell-text": {
      const isPosix = /^(?:(?:ba|z|da|k|a)?sh|ssh)$/.test(hazard.via ?? "sh")
      return isPosix ? "no-shell" : undefined
    }
    case "option":
      return hazard.position === "name" ? undefined : "end-options"
    case "path":
      return "contain-path"
    case "host":
      return hazard.form || deniesHosts(flow) ? undefined : "fix-url"
    case "url-path":
      return "fix-url"
    case "sql-text":
      if (hazard.place !== "query") return hazard.escape ? undefined : "bind-sql"
      return hazard.readOnlyOption && onlyReads(flow, owner) ? "read-only" : undefined
    case "statement":
      return hazard.readOnlyOption && onlyReads(flow, owner) ? "read-only" : undefined
    default:
      return undefined
  }
}

const writesSql = ({ behaviour }: Tool): boolean =>
  behaviour.effects.some(({ capability }) => capability === "sql-write")

/** The tool's test or its description shows that it is meant to read, and none of its own statements writes. */
function onlyReads({ guard, effect, hazard }: Flow, owner: Tool | Hook): boolean {
  const description = "id" in owner ? (owner.description.text ?? "") : ""
  const saysSo =
    /\bread[- ]?only\b/i.test(description) || (SAYS_IT_READS.test(description) && !SAYS_IT_WRITES.test(description))
  const writes = owner.behaviour.effects.some((other) => other.capability === "sql-write" && !isSameCall(other, effect))
  return (guard !== undefined || saysSo || hazard.kind === "sql-text") && !writes
}
