import type { Defect } from "../../facts/tool.js"
import type { RegisteredHook } from "./protocol.js"
import type { HookRunner } from "./runner.js"
import { refusingKeyOf } from "./signs.js"

const MAY_GUARD = /bef|\bpre|permission/i

/** The fault of a hook that OpenCode never calls. It is worse where the hook would have refused something. */
export function deadHookFault(runner: HookRunner, hook: RegisteredHook): Defect | undefined {
  const { name, span, value } = hook
  const why = hook.misplacement ?? runner.setting.protocol.whyDead(name)
  if (!why) return undefined
  let refuses = false
  if (value && MAY_GUARD.test(name)) {
    const body = `const [first, second] = [{ ...host.first }, { ...host.second }]
      probe.passed(await hook(first, second), first, second)`
    const { throws } = runner.try({ ...hook, value }, body, {
      passed: (call) => void (refuses ||= call.arguments.some(refusingKeyOf)),
    })
    refuses ||= throws.length > 0
  }
  return {
    span,
    kind: `dead ${name}`,
    mild: !refuses,
    message: `The \`${name}\` hook is never called${refuses ? ", so the guard in it stops nothing" : ""}: ${why.reason}.`,
    advice: why.advice,
  }
}
