import type { Action } from "../../facts/permissions.js"
import type { Dialect } from "../../facts/project.js"
import type { Capability } from "../../facts/tool.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { covers } from "../wildcards/search.js"
import type { Limits, Policy } from "./policy.js"
import { PRESETS } from "./presets.js"

/** The calls of `tool` that match `pattern`, and none of `except`, may be no looser than `limit`. */
export interface CallDemand {
  readonly tool: string
  readonly pattern: string
  readonly limit: Action
  readonly except: readonly string[]
}

/** What a policy asks of one agent. */
export interface Demands extends Pick<Limits, "allowedPrograms" | "allowedHosts"> {
  readonly capabilities: readonly (readonly [Capability, Action])[]
  readonly calls: readonly CallDemand[]
}

export const withPreset = (policy: Policy): Policy[] => (policy.extends ? [PRESETS[policy.extends], policy] : [policy])

/** Layers the preset, the policy and the agent's entries. In each, an entry replaces the same entry before it. */
export function demandsOn(agent: string, policy: Policy, opencode: Dialect): Demands {
  const own = Object.entries(policy.agents ?? {}).filter(([name]) => matchesWildcard(name, agent))
  const layers: Limits[] = [...withPreset(policy), ...own.map(([, limits]) => limits)]
  const capabilities = new Map(
    layers.flatMap((layer) => Object.entries(layer.capabilities ?? {}) as [Capability, Action][]),
  )
  return {
    capabilities: [...capabilities].filter(([, limit]) => limit !== "allow"),
    calls: layers.reduce<CallDemand[]>((earlier, layer) => addCalls(earlier, layer, opencode), []),
    allowedPrograms: layers.findLast((layer) => layer.allowedPrograms)?.allowedPrograms,
    allowedHosts: layers.findLast((layer) => layer.allowedHosts)?.allowedHosts,
  }
}

/** One policy serves both versions of OpenCode, so `bash` and `shell` are the same tool in it. */
export const toolNamed = (name: string, { renamedTools }: Dialect): string =>
  (Object.hasOwn(renamedTools, name) ? renamedTools[name] : undefined) ?? name

function addCalls(earlier: readonly CallDemand[], { calls = {} }: Limits, opencode: Dialect): CallDemand[] {
  const added = Object.entries(calls).flatMap(([name, limits]) =>
    Object.entries(typeof limits === "string" ? { "*": limits } : limits).map(([pattern, limit]): CallDemand => ({
      tool: toolNamed(name, opencode),
      pattern,
      limit,
      except: [],
    })),
  )
  const looser = (demand: CallDemand, applies: (other: CallDemand) => boolean): CallDemand => ({
    ...demand,
    except: [
      ...demand.except,
      ...added
        .filter((other) => other.limit === "allow" && other.tool === demand.tool && applies(other))
        .map(({ pattern }) => pattern),
    ],
  })
  const kept = earlier.filter((old) => !added.some(({ tool, pattern }) => tool === old.tool && pattern === old.pattern))
  // Side by side, an `allow` is an exception to broader entries only, so that their order never matters.
  const isNarrower = (demand: CallDemand) => (other: CallDemand) => !covers(other.pattern, demand.pattern)
  return [
    ...kept.map((demand) => looser(demand, () => true)),
    ...added.filter(({ limit }) => limit !== "allow").map((demand) => looser(demand, isNarrower(demand))),
  ]
}
