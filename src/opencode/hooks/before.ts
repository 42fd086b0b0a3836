import type { ApiCall } from "../../evaluate/evaluator.js"
import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { has, optionsOfKind } from "../tools/values.js"
import { readsDecoy } from "./decoys.js"
import { assignmentTo, faultOf, RETURNS_A_VALUE, type Fault } from "./fault.js"
import { ANY_ARGUMENTS, toolCall } from "./protocol.js"
import type { HookRunner, KnownHook, Trial } from "./runner.js"
import { announcesRefusal, isChanged, isRefusingText, refusingKeyOf, REFUSING_WORDS } from "./signs.js"
import { isNeverAwaited } from "./unawaited.js"

const THROW = "Throw an error in its place: `throw new Error(reason)`."
const PRINTS = /^console\.|\.(?:app\.log|showToast)$/
/** A second parameter that is taken apart, and later a new value for the variable. */
const REASSIGNS_PARAMETER = /(?<=,\s*\{\s*args\s*\}[^]{0,2000}[^\w.$\s]\s*)args\s*=(?![=>])/

/** What a before hook can do to any call, and the ways in which it tries and fails. */
export function judgeBefore(runner: HookRunner, hook: KnownHook): { intervenes: boolean; faults: Defect[] } {
  const { before, takesNewArguments } = runner.setting.protocol
  const faults: Fault[] = []
  let rewrites = false
  let announcement: Span | undefined

  const passed = ({ arguments: [result, changed, args] }: ApiCall): void => {
    if (!result || !changed || !args) return
    const replacement = changed
      .get(before.key)
      .options()
      .find((option) => !option.is(args))
    // A hook that also spoils the arguments does stop the call.
    rewrites ||= isChanged(args) || (takesNewArguments && replacement !== undefined)
    if (rewrites) return
    const place = replacement
      ? (runner.find(hook, assignmentTo("args")) ?? replacement.span)
      : runner.find(hook, REASSIGNS_PARAMETER)
    if (replacement ?? place) faults.push(lostRewrite(before.realPlace, place))
    faults.push(...ignoredAnswer(runner, hook, { result, changed, args }))
  }
  const call = (api: ApiCall): void => {
    if (PRINTS.test(api.name) && api.arguments.some(announcesRefusal)) announcement ??= api.span
  }
  const body = `${toolCall(before, "host.tool", ANY_ARGUMENTS)}\nprobe.passed(result, changed, args)`
  const trial = runner.try(hook, body, { passed, call })
  // A rejected promise ends a call with no `throw`.
  const mayReject = runner.mentions(/\breject\(/g).length > 0
  const intervenes = rewrites || trial.throws.length > 0 || mayReject
  if (trial.partial) return { intervenes, faults: [] }
  if (!rewrites && faults.length === 0) faults.push(...lostThrow(runner, trial, mayReject ? undefined : announcement))
  return { intervenes, faults: [...faults, ...readsDecoy(runner, hook, before, trial)].map((it) => faultOf(hook, it)) }
}

const lostRewrite = (place: string, span: Span | undefined): Fault => ({
  span,
  kind: "replaces",
  mild: true,
  message: `The hook puts a new object in the place of \`${place}\`, but OpenCode keeps the old one, so the call runs unchanged.`,
  advice: `Change the object itself, as in \`Object.assign(${place}, changes)\`.`,
})

interface Ending {
  readonly result: View
  /** The parameter that the hook may change, and the arguments that were in it. */
  readonly changed: View
  readonly args: View
}

/** A refusal or new arguments that the hook returns or sets, as other clients would have it. */
function ignoredAnswer(runner: HookRunner, hook: KnownHook, { result, changed, args }: Ending): Fault[] {
  const { key, realPlace } = runner.setting.protocol.before
  const flag = refusingKeyOf(changed)
  if (flag) {
    const message = `The hook sets \`${flag}\` to refuse a call, but OpenCode does not look at it, so the call runs.`
    return [{ span: runner.find(hook, assignmentTo(flag)), kind: "flag", message, advice: THROW }]
  }
  const saysNo = result.options().some((it) => it.constant() === false) && runner.find(hook, /\breturn\s+false\b/)
  const span = saysNo || runner.find(hook, RETURNS_A_VALUE)
  if (saysNo || refusingKeyOf(result) || isRefusingText(result)) {
    const message = "The hook returns its refusal, but OpenCode ignores what a hook returns, so the call runs."
    return [{ span, kind: "returns", message, advice: THROW }]
  }
  const holdsOthers = (object: View): boolean => !object.is(changed) && has(object, key) && !object.get(key).is(args)
  if (!optionsOfKind(result, "object").some(holdsOthers)) return []
  const message =
    "The hook returns new arguments, but OpenCode ignores what a hook returns, so the call runs unchanged."
  return [{ span, kind: "returns", mild: true, message, advice: `Change \`${realPlace}\` itself.` }]
}

/** A refusal that never gets to OpenCode as a throw. */
function lostThrow(runner: HookRunner, { throws, caught }: Trial, announcement: Span | undefined): Fault[] {
  const [first] = throws
  if (first) {
    if (!throws.every((span) => isNeverAwaited(runner.setting.files, span))) return []
    const message = "Nothing awaits the async function that throws this, so the hook ends well and the call runs."
    return [
      {
        span: first,
        kind: "unawaited",
        message,
        advice: "Put `await` before its call, in a plain loop if there are several.",
      },
    ]
  }
  const swallowed = caught.find((span) => REFUSING_WORDS.test(runner.textAt(span)))
  if (swallowed) {
    const message = "A `catch` in the plugin takes this refusal, so OpenCode never sees it and the call runs."
    const advice = "Throw the error again in the `catch`."
    return [{ span: swallowed, kind: "caught", message, advice }]
  }
  const message = "The hook says that it refuses the call, but never throws, so the call runs."
  return announcement ? [{ span: announcement, kind: "announces", message, advice: THROW }] : []
}
