import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { has, optionsOfKind } from "../tools/values.js"
import { isInHarness } from "./harness.js"
import { toolCall, type CallShape } from "./protocol.js"
import type { HookRunner, KnownHook, Trial } from "./runner.js"
import { isChanged, isRefusingText, isUntouched, refusingKeyOf, REFUSING_WORDS } from "./signs.js"

const ANY_ARGUMENTS = "{ ...host.args }"
const THROW = "Throw an error in its place: `throw new Error(reason)`."

const fault = (
  hook: KnownHook,
  span: Span | undefined,
  kind: string,
  message: string,
  advice: string,
  mild = false,
): Defect => ({
  span: span ?? hook.span,
  kind: `${hook.name} ${kind}`,
  message,
  advice,
  mild,
})

/** What a before hook can do to any call, and the ways in which it tries and fails. */
export function judgeBefore(runner: HookRunner, hook: KnownHook): { intervenes: boolean; faults: Defect[] } {
  const { before, takesNewArguments } = runner.setting.protocol
  const faults = new Map<string, Defect>()
  const add = (...[span, kind, ...rest]: [Span | undefined, string, string, string, boolean?]): void =>
    void faults.set(kind, fault(hook, span, kind, ...rest))
  let rewrites = false

  const look = (result: View, changed: View, args: View): void => {
    const replacements = changed
      .get(before.key)
      .options()
      .filter((option) => !option.is(args))
    rewrites ||= isChanged(args) || (takesNewArguments && replacements.length > 0)
    if (!takesNewArguments && replacements.length > 0 && !isChanged(args)) {
      const message = `The hook puts a new object into \`${before.realPlace}\`. OpenCode keeps the old one, so the call runs unchanged.`
      const advice = `Change the object itself, as in \`Object.assign(${before.realPlace}, changes)\`.`
      add(runner.find(hook, /[\w$]+\.args\s*=(?!=)/) ?? replacements[0]?.span, "replaces", message, advice, true)
    }
    // A hook that also spoils the arguments does stop the call.
    if (rewrites) return
    const flag = refusingKeyOf(changed)
    const saysNo = result.options().some((it) => it.constant() === false) && runner.find(hook, /\breturn\s+false\b/)
    if (flag) {
      const message = `The hook sets \`${flag}\` to refuse a call. OpenCode does not look at it, so the call runs.`
      add(runner.find(hook, new RegExp(String.raw`[\w$]+\.${flag}\s*=(?!=)`)), "flag", message, THROW)
    } else if (saysNo || refusingKeyOf(result) || isRefusingText(result)) {
      const message = "The hook returns its refusal. OpenCode ignores what a hook returns, so the call runs."
      add(saysNo || runner.find(hook, /\breturn +[^\s;}].*/), "returns", message, THROW)
    } else if (
      optionsOfKind(result, "object").some(
        (it) => !it.is(changed) && has(it, before.key) && !it.get(before.key).is(args),
      )
    ) {
      const message =
        "The hook returns new arguments. OpenCode ignores what a hook returns, so the call runs unchanged."
      add(runner.find(hook, /\breturn +[^\s;}].*/), "returns", message, `Change \`${before.realPlace}\` itself.`, true)
    }
  }
  const trial = runner.try(
    hook,
    `${toolCall(before, "host.tool", ANY_ARGUMENTS)}\nprobe.passed(result, changed, args)`,
    {
      passed: ({ arguments: [result, changed, args] }) => result && changed && args && look(result, changed, args),
    },
  )
  const swallowed = trial.caught.find((span) => REFUSING_WORDS.test(runner.textAt(span)))
  if (swallowed && trial.throws.length === 0 && !rewrites && faults.size === 0) {
    const message = "A `catch` in the plugin takes this refusal, so OpenCode never sees it and the call runs."
    add(swallowed, "caught", message, "Throw outside the `try`, or throw the error again in the `catch`.")
  }
  // A rejected promise ends a call with no `throw`.
  const intervenes = rewrites || trial.throws.length > 0 || runner.mentions(/\breject\(/g).length > 0
  return { intervenes, faults: trial.partial ? [] : [...faults.values(), ...readsDecoy(runner, hook, before, trial)] }
}

/** A hook that looks for the arguments where there are none. One that also looks in the right place is fine. */
export function readsDecoy(runner: HookRunner, hook: KnownHook, shape: CallShape, real?: Trial): Defect[] {
  const reads: { decoy?: Span; real?: boolean } = {}
  const getters = (decoy: string): [string, string] => [
    `get ${shape.key}() { probe.real(); return args },`,
    `get args() { probe.decoy(); return ${decoy} },`,
  ]
  const { partial } = runner.try(hook, toolCall(shape, "host.tool", ANY_ARGUMENTS, getters("undefined")), {
    real: () => void (reads.real = true),
    decoy: ({ stack }) => {
      // Copying or printing the whole parameter reads every property.
      const site = stack.findLast((span) => !isInHarness(span))
      if (site && /\bargs\b/.test(runner.textAt(site))) reads.decoy ??= site
    },
  })
  if (!reads.decoy || partial) return []
  const imagined = real && runner.try(hook, toolCall(shape, "host.tool", ANY_ARGUMENTS, getters(ANY_ARGUMENTS)))
  const isGuard = imagined !== undefined && imagined.throws.length > 0
  if (reads.real && !(isGuard && real?.throws.length === 0)) return []
  const message = `The hook reads ${shape.decoyPlace}, which is always undefined, so it never sees the call's arguments.`
  return [fault(hook, reads.decoy, "decoy", message, `Read \`${shape.realPlace}\`.`, !isGuard)]
}

/** An after hook whose new result never reaches the model. */
export function judgeAfter(runner: HookRunner, hook: KnownHook): Defect[] {
  const { protocol, permissions } = runner.setting
  const { after, resultKey } = protocol
  const seen: { takesEffect?: boolean; stray?: string; returns?: boolean } = {}
  const look = (result: View, changed: View): void => {
    seen.takesEffect ||= !isUntouched(changed.get(resultKey))
    seen.stray ??= ["output", "result"].find((key) => key !== resultKey && has(changed, key))
    seen.returns ||= optionsOfKind(result, "object").some((it) => !it.is(changed) && has(it, resultKey))
  }
  const call = (tool: string): string => `${toolCall(after, tool, ANY_ARGUMENTS)}\nprobe.passed(result, changed)`
  const trial = runner.try(hook, call("host.tool"), {
    passed: ({ arguments: [result, changed] }) => result && changed && look(result, changed),
  })
  if (trial.partial) return []
  const faults = runner.mentions(/\bargs\b/g, hook).length > 0 ? readsDecoy(runner, hook, after) : []
  if (!seen.takesEffect && (seen.stray ?? seen.returns)) {
    const how = seen.stray ? `sets \`${seen.stray}\`` : "returns a new result"
    const place = runner.find(
      hook,
      seen.stray ? new RegExp(String.raw`[\w$]+\.${seen.stray}\s*=(?!=)`) : /\breturn +[^\s;}].*/,
    )
    const message = `The hook ${how}, which OpenCode ignores, so the model gets the result unchanged.`
    faults.push(fault(hook, place, "result", message, `Set \`${resultKey}\` on the hook's last parameter.`, true))
  }

  // 1.x hands the hook an MCP tool's own result, which has `content` and no `output`.
  const server = permissions.mcpServers.find(({ disabled }) => !disabled)
  const redacts = seen.takesEffect && resultKey === "output" && runner.find(hook, /redact|mask|scrub|secret/i)
  if (!server || !redacts || runner.mentions(/\.content\b/g).length > 0) return faults
  seen.takesEffect = false
  runner.try(hook, call(JSON.stringify(`${server.prefix}tool`)), {
    passed: ({ arguments: [result, changed] }) => result && changed && look(result, changed),
  })
  const message = `The hook redacts \`output.output\`, but the model gets the results of the MCP server \`${server.name}\` from \`output.content\`.`
  const advice = "Redact the `text` of each item of `output.content` too."
  return seen.takesEffect ? [...faults, fault(hook, redacts, "mcp", message, advice, true)] : faults
}

/** An event is only a notice, so a throw from its hook stops nothing. */
export function judgeEvent(runner: HookRunner, hook: KnownHook): Defect[] {
  const throwsFor = (type: string): readonly Span[] =>
    runner.try(hook, `await hook({ event: { ...host.event, type: ${JSON.stringify(type)} } })`).throws
  const refusals = (type: string): Span[] => throwsFor(type).filter((span) => REFUSING_WORDS.test(runner.textAt(span)))
  if (runner.mentions(/\bthrow\b/g, hook).length === 0) return []
  const types = runner.mentions(
    /(?<=["'`])(?:permission\.(?:asked|updated)|tool\.execute\.before|file\.edited)(?=["'`])/g,
  )
  const [span] = types.flatMap(refusals)
  const message = "The `event` hook throws to refuse a call. An event is only a notice, so the call runs."
  return span ? [fault(hook, span, "throws", message, "Move the check into a `tool.execute.before` hook.")] : []
}

/** The hook is given an empty object, which is laid over the user's environment. */
export function judgeShellEnv(runner: HookRunner, hook: KnownHook): Defect[] {
  const span = runner.find(hook, /\bdelete\s+\(?(?!process\b|Bun\b)[\w$.?]*\benv\b.*/)
  const message = "The hook deletes from `output.env`, which starts empty, so commands still get the variable."
  return span ? [fault(hook, span, "deletes", message, 'Set the variable to `""` in `output.env`.')] : []
}
