import { Recorder } from "../../effects/recorder.js"
import type { Observer } from "../../evaluate/evaluator.js"
import type { Gap } from "../../facts/source.js"
import type { Behaviour, Flow } from "../../facts/tool.js"
import { ignoreEffects } from "../tools/loader.js"
import { isInHarness, PROBE } from "./harness.js"
import { AFTER, BEFORE, callWith, toolCall, type Protocol } from "./protocol.js"
import type { HookRunner, KnownHook } from "./runner.js"

/** The usual ways to keep a value for later: in a collection, or in a variable of the plugin. */
const KEEPS_SOMETHING = /\.(?:set|add|push)\(|(?<!\b(?:const|let|var) +[\w$]*)[\w$\]] *=(?![=>])/

/** The hooks that run before each, and may have kept the model's text for it. */
const EARLIER: ReadonlyMap<string, readonly string[]> = new Map([
  [AFTER, [BEFORE]],
  ["event", [BEFORE, AFTER]],
])

function callOf(name: string, protocol: Protocol): string {
  if (name === BEFORE) return toolCall(protocol.before, protocol.toolName, "sent")
  if (name !== AFTER) return protocol.otherCall(name)
  // An after hook hears only of tools that exist.
  const { after, sentResult } = protocol
  return callWith(after, "sent", { tool: "tool: host.tool,", real: `${after.key}: args,`, decoy: sentResult })
}

/** Runs a hook as an entry point, on all that the model controls in what it is given. */
export function analyseHook(
  runner: HookRunner,
  hook: KnownHook,
  all: readonly KnownHook[],
): { behaviour: Behaviour; gaps: Gap[] } {
  const { protocol, settings } = runner.setting
  const { name, span, value } = hook
  settings.onFile?.(span.file)
  const earlier = (EARLIER.get(name) ?? []).flatMap((each) =>
    all.filter(
      (other) =>
        other.name === each &&
        other.span.file === span.file &&
        !runner.isExhausted(other) &&
        runner.find(other, KEEPS_SOMETHING),
    ),
  )
  // Each of those runs on some calls only, and what it does is recorded in its own analysis.
  const prelude = earlier.map(
    (other, index) => `if (host.ran${index}) { const hook = hook${index}\n${callOf(other.name, protocol)} }`,
  )
  const harness = {
    values: { ...Object.fromEntries(earlier.map((other, index) => [`hook${index}`, other.value])), hook: value },
    body: [...prelude, "probe.start()", callOf(name, protocol)].join("\n"),
  }
  const recorder = new Recorder(value.span?.file ?? span.file, settings)
  let observe: Observer = ignoreEffects
  const start: Observer = () => void (observe = (call) => recorder.observe(call))
  const run = runner.run(harness, (call) => (call.name === `${PROBE}.start` ? start : observe)(call), [hook])
  const behaviour = recorder.finish(run)
  const flows = behaviour.flows.filter((flow) => addsPower(name, flow)).map((flow) => withoutHarness(flow, hook))
  const effects = behaviour.effects.map((effect) => (isInHarness(effect.span) ? { ...effect, span } : effect))
  // The rest of the plugin's file has been checked, so only this hook is lost.
  const gaps = run.gaps.map((gap): Gap => {
    if (gap.extent === "value") return isInHarness(gap.span) ? { ...gap, span } : gap
    if (!gap.message.includes("this `execute`") && !isInHarness(gap.span)) return gap
    const cause = gap.message.replace("this `execute`", "it")
    return { span, extent: "value", message: `The analysis of the \`${name}\` hook stopped: ${cause}.` }
  })
  return { behaviour: { ...behaviour, flows, effects, asks: [], defaultsRead: [] }, gaps }
}

/** Whether the flow lets the model do more than the call that the hook was told of. */
function addsPower(hook: string, { hazard, effect }: Flow): boolean {
  // What a hook reads does not go back to the model, and checking the file of a call is what hooks are for.
  if (hazard.kind === "path" && hazard.access === "read") return false
  if (hook === BEFORE) return true
  // By now the call has been validated and allowed, with this very path or address.
  if (hazard.kind === "path") return effect.path !== "*"
  return hazard.kind !== "raw-object" && !(hazard.kind === "host" && hazard.whole)
}

function withoutHarness(flow: Flow, { span }: KnownHook): Flow {
  const [first] = flow.trace
  const origin = first && isInHarness(first.span) ? [{ ...first, span }] : []
  return { ...flow, trace: [...origin, ...flow.trace.filter((step) => !isInHarness(step.span))] }
}
