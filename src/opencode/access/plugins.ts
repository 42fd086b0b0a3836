import type { Plugins } from "../../facts/hooks.js"
import type { Agent, Verdict } from "../../facts/permissions.js"
import { STRICTNESS, unruled } from "./rules.js"

/** The rules' verdict, after a plugin has had its say. Where that is not certain, the looser of the two stands. */
export function answered(plugins: Plugins, agent: Agent, verdict: Verdict): Verdict {
  const answer = verdict.check && plugins.answer(agent, verdict.check, verdict.action)
  if (!answer) return verdict
  const { action, certain } = answer
  if (!certain && STRICTNESS[action] > STRICTNESS[verdict.action])
    return { ...verdict, uncertain: true, plugin: answer }
  const reason = `${verdict.reason} A plugin ${certain ? "turns" : "can turn"} that into \`${action}\`.`
  return { ...verdict, action, reason, uncertain: verdict.uncertain === true || !certain, plugin: answer }
}

/** A call that passes the before hooks, and then meets the rules with the input that the hooks leave. */
export function intercepted(plugins: Plugins, tool: string, input: string, call: (input: string) => Verdict): Verdict {
  const { refusal, rewrite } = plugins.intercept(tool, input)
  if (refusal?.certain)
    return { ...unruled("deny", "A plugin's hook refuses the call before any rule is asked."), plugin: refusal }
  const verdict = call(rewrite?.input ?? input)
  const plugin = rewrite ?? refusal
  if (!plugin || (verdict.action === "deny" && !rewrite)) return verdict
  const isOpen = refusal !== undefined || rewrite?.input === undefined
  return { ...verdict, plugin: verdict.plugin ?? plugin, uncertain: verdict.uncertain === true || isOpen }
}
