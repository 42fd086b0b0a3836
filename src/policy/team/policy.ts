import type { Action } from "../../facts/permissions.js"
import type { Capability } from "../../facts/tool.js"

/** What agents may do. A limit is the loosest verdict that the team accepts, so `allow` sets none. */
export interface Limits {
  /** Holds for built-in and custom tools alike. */
  readonly capabilities?: Readonly<Partial<Record<Capability, Action>>>
  /** By tool: one limit for every call, or one for each pattern of inputs. */
  readonly calls?: Readonly<Record<string, Action | Readonly<Record<string, Action>>>>
  /** The only programs that custom tools may start. */
  readonly allowedPrograms?: readonly string[]
  /** The only hosts that custom tools may call. */
  readonly allowedHosts?: readonly string[]
}

/** A team's security policy: the `policy` key of the linter's config. */
export interface Policy extends Limits {
  readonly extends?: "recommended" | "strict"
  /** With `everything`, the two lists also hold for all that acts with no prompt. */
  readonly listsCover?: "tools" | "everything"
  /** The only built-in tools that a custom tool may replace. */
  readonly allowedShadowing?: readonly string[]
  /** Limits for some agents, by name or wildcard. Each takes the place of the same entry for all agents. */
  readonly agents?: Readonly<Record<string, Limits>>
}
