import { type Analysis, EntryPoint } from "../../effects/index.js"
import { Recorder } from "../../effects/recorder.js"
import type { Gap, Note } from "../../facts/source.js"
import type { Behaviour, Flow, Tool } from "../../facts/tool.js"
import { isInHarness } from "./harness.js"
import { AFTER, BEFORE, callWith, type Protocol, toolCall } from "./protocol.js"
import type { HookRunner, KnownHook } from "./runner.js"

function callOf(name: string, protocol: Protocol): string {
  if (name === BEFORE) return toolCall(protocol.before, protocol.toolName, "sent")
  if (name !== AFTER) return protocol.otherCall(name)
  // An after hook hears only of tools that exist.
  const { after, sentResult } = protocol
  return callWith(after, "sent", { tool: "tool: host.tool,", real: `${after.key}: args,`, decoy: sentResult })
}

/** Runs a hook on all that the model controls in what it is given. */
export function hookEntryPoint(runner: Pick<HookRunner, "setting" | "run">, hook: KnownHook): EntryPoint {
  const { protocol, settings } = runner.setting
  const { name, span, value } = hook
  return new EntryPoint((after) => {
    settings.onFile?.(span.file)
    const harness = { values: { hook: value }, body: callOf(name, protocol), entry: { schemaEnforced: false, after } }
    const recorder = new Recorder(value.span?.file ?? span.file, settings)
    const run = runner.run(harness, (call) => recorder.observe(call), [hook])
    return { behaviour: recorder.finish(run), run }
  })
}

/** An analysis with the hook in every place where it had the harness. */
export function asOfHook(hook: KnownHook, { behaviour, run }: Analysis): { behaviour: Behaviour; gaps: Gap[] } {
  const { name, span } = hook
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
  return { ...flow, trace: [...origin, ...ownSteps(flow)] }
}

/** The trace of text that a hook has left for a tool starts in that hook's harness. */
export function withoutHarnessSteps(tool: Tool): Tool {
  const flows = tool.behaviour.flows.map((flow) => ({ ...flow, trace: ownSteps(flow) }))
  return { ...tool, behaviour: { ...tool.behaviour, flows } }
}

const ownSteps = ({ trace }: Flow): Note[] => trace.filter((step) => !isInHarness(step.span))
