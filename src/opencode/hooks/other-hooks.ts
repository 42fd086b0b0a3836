import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { faultOf } from "./fault.js"
import type { HookRunner, KnownHook } from "./runner.js"
import { REFUSING_WORDS } from "./signs.js"

const ABOUT_A_CALL = /(?<=["'`])(?:permission\.(?:asked|updated)|tool\.execute\.before|file\.edited)(?=["'`])/g

/** An event is only a notice, so a throw from its hook stops nothing. */
export function judgeEvent(runner: HookRunner, hook: KnownHook): Defect[] {
  const refusalsOf = (type: string): Span[] =>
    runner
      .try(hook, `await hook({ event: { ...host.event, type: ${JSON.stringify(type)} } })`)
      .throws.filter((span) => REFUSING_WORDS.test(runner.textAt(span)))
  const [span] = runner.mentions(/\bthrow\b/g, hook).length > 0 ? runner.mentions(ABOUT_A_CALL).flatMap(refusalsOf) : []
  const message = "The `event` hook throws to refuse a call, but an event is only a notice, so the call runs."
  const advice = "Move the check into a `tool.execute.before` hook."
  return span ? [faultOf(hook, { span, kind: "throws", message, advice })] : []
}

/** The hook is given an empty object, which is laid over the user's environment. */
export function judgeShellEnv(runner: HookRunner, hook: KnownHook): Defect[] {
  const span = runner.find(hook, /\bdelete\s+\(?(?!process\b|Bun\b)[\w$.?]*\benv\b.*/)
  const message = "The hook deletes from `output.env`, which starts empty, so commands still get the variable."
  const advice = 'Set the variable to `""` in `output.env`.'
  return span ? [faultOf(hook, { span, kind: "deletes", message, advice })] : []
}
