import type { Defect } from "../../facts/tool.js"
import { has, optionsOfKind } from "../tools/values.js"
import { DECOY_KEYS, readsDecoy } from "./decoys.js"
import { assignmentTo, faultOf, RETURNS_A_VALUE, type Fault } from "./fault.js"
import { ANY_ARGUMENTS, toolCall } from "./protocol.js"
import type { HookRunner, KnownHook, Trial } from "./runner.js"
import { isUntouched } from "./signs.js"

const REDACTED_RESULT = /\.(?:output|result)\..*\breplace(?:All)?\(\)$/
const STOPS_A_CALL = /blocked|not (?:allowed|permitted)|denied|refus/i

/** What an after hook does with a call's result. */
interface Handling extends Trial {
  readonly replaces: boolean
  /** It sets the key that the other version reads. */
  readonly strayKey?: string
  readonly returnsResult: boolean
}

function tryAfter(runner: HookRunner, hook: KnownHook, tool: string): Handling {
  const { after, resultKey } = runner.setting.protocol
  const seen = { replaces: false, strayKey: undefined as string | undefined, returnsResult: false }
  const trial = runner.try(hook, `${toolCall(after, tool, ANY_ARGUMENTS)}\nprobe.passed(result, changed)`, {
    passed({ arguments: [result, changed] }) {
      if (!result || !changed) return
      seen.replaces ||= !isUntouched(changed.get(resultKey))
      seen.strayKey ??= ["output", "result"].find((key) => key !== resultKey && has(changed, key))
      seen.returnsResult ||= result.options().some((it) => REDACTED_RESULT.test(it.api()?.name ?? ""))
      seen.returnsResult ||= optionsOfKind(result, "object").some((it) => !it.is(changed) && has(it, resultKey))
    },
  })
  return { ...trial, ...seen }
}

/** An after hook whose new result never reaches the model, or that refuses what has already happened. */
export function judgeAfter(runner: HookRunner, hook: KnownHook): Defect[] {
  const handling = tryAfter(runner, hook, "host.tool")
  if (handling.partial) return []
  return [
    ...(runner.mentions(DECOY_KEYS, hook).length > 0 ? readsDecoy(runner, hook, runner.setting.protocol.after) : []),
    ...(handling.replaces ? missesMcpResults(runner, hook) : lostResult(runner, hook, handling)),
    ...(handling.throws.length > 0 ? refusesTooLate(runner, hook) : []),
  ].map((fault) => faultOf(hook, fault))
}

function lostResult(runner: HookRunner, hook: KnownHook, { strayKey, returnsResult }: Handling): Fault[] {
  if (!strayKey && !returnsResult) return []
  const how = strayKey ? `sets \`${strayKey}\`` : "returns a new result"
  return [
    {
      span: runner.find(hook, strayKey ? assignmentTo(strayKey) : RETURNS_A_VALUE),
      kind: "result",
      mild: true,
      message: `The hook ${how}, which OpenCode ignores, so the model gets the result unchanged.`,
      advice: `Set \`${runner.setting.protocol.resultKey}\` on the hook's last parameter.`,
    },
  ]
}

/** 1.x hands the hook an MCP tool's own result, which has `content` and no `output`. */
function missesMcpResults(runner: HookRunner, hook: KnownHook): Fault[] {
  const { protocol, permissions } = runner.setting
  const server = permissions.mcpServers.find(({ disabled }) => !disabled)
  const span = protocol.resultKey === "output" ? runner.find(hook, /redact|mask|scrub|secret/i) : undefined
  if (!server || !span || runner.mentions(/\.content\b/g).length > 0) return []
  if (!tryAfter(runner, hook, JSON.stringify(`${server.prefix}tool`)).replaces) return []
  const message = `The hook redacts \`output.output\`, but the model gets the results of the MCP server \`${server.name}\` from \`output.content\`.`
  return [{ span, kind: "mcp", mild: true, message, advice: "Redact the `text` of each item of `output.content` too." }]
}

/** A hook that judges a command's output may well throw to withhold it. One that judges only the command is too late. */
function refusesTooLate(runner: HookRunner, hook: KnownHook): Fault[] {
  if (runner.find(hook, /\.(?:output|result)\b|\{[^{}]*\b(?:output|result)\b[^{}]*\}\s*[=)]/)) return []
  const { throws } = tryAfter(runner, hook, JSON.stringify(runner.setting.opencode.shellTool))
  const span = throws.find((it) => STOPS_A_CALL.test(runner.textAt(it)))
  const message = "The after hook throws to refuse a call, but by then the command has run."
  return span ? [{ span, kind: "late", message, advice: "Move the check into the before hook." }] : []
}
