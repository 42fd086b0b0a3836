import type { View } from "../../evaluate/view.js"
import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { Rules, STRICTNESS } from "../access/rules.js"
import { ACTIONS } from "../config/shapes.js"
import { entriesOf, isNothing, isOpaque, optionsOfKind, textOf } from "../tools/values.js"
import { Additions } from "./additions.js"
import { isInHarness } from "./harness.js"
import type { HookRunner, KnownHook } from "./runner.js"

/** The written rules for all agents, under `undefined`, and each agent's own. */
type Sections = ReadonlyMap<string | undefined, readonly PermissionRule[]>

/** Defaults that guard something. The others only keep a tool from agents that have no use for it. */
const GUARDING_DEFAULTS = new Set(["read", "edit", "external_directory"])
const MOST_RULES = 300

/** Runs the `config` hooks on the merged config, and reads the rules back from it. */
export class Rewrites {
  readonly overrides: Defect[] = []
  readonly additions: Additions
  /** The hooks that change the rules, and those of them whose changes are not known for certain. */
  readonly changing = new Set<KnownHook>()
  readonly doubtful = new Set<KnownHook>()
  private sections: Sections
  private readonly agents = new Map<Agent, Agent>()

  constructor(
    private readonly runner: HookRunner,
    hooks: readonly KnownHook[],
  ) {
    this.additions = new Additions(runner.setting)
    const { agents } = runner.setting.permissions
    const written = (agent: Agent | undefined, owner?: string): PermissionRule[] =>
      agent?.rules.filter((rule) => rule.origin !== "default" && rule.agent === owner) ?? []
    const own = hooks.length > 0 ? agents.map((agent) => [agent.name, written(agent, agent.name)] as const) : []
    this.sections = new Map([[undefined, written(agents[0])], ...own])
    for (const hook of hooks) this.apply(hook)
  }

  rewritten(agent: Agent): Agent {
    if (this.changing.size === 0) return agent
    const result = remember(this.agents, agent, () => withRules(agent, this.sections))
    this.agents.set(result, result)
    return result
  }

  private apply(hook: KnownHook): void {
    const before = this.sections
    const agents = [...before].flatMap(([name, rules]) =>
      name !== undefined && rules.length > 0 ? [[name, { permission: asConfig(rules) }] as const] : [],
    )
    const config = {
      permission: asConfig(before.get(undefined) ?? []),
      agent: Object.fromEntries(agents),
      mcp: {},
      provider: {},
    }
    const body = `const config = { ...host.config, ...${JSON.stringify(config)} }\nawait hook(config)\nprobe.passed(config)`
    const { partial } = this.runner.try(hook, body, {
      passed: ({ arguments: [changed] }) => changed && this.readConfig(hook, changed, before),
    })
    if (partial) this.doubtful.add(hook)
    if (this.changing.has(hook)) this.overrides.push(...this.loosenings(hook, before))
  }

  private readConfig(hook: KnownHook, config: View, before: Sections): void {
    const holders = optionsOfKind(config.get("agent"), "object").flatMap(entriesOf)
    const sections = new Map(before)
    for (const [name, holder] of [[undefined, config] as const, ...holders]) {
      const old = before.get(name) ?? []
      const rules = this.readRules(hook, holder, name, old)
      if (rules.length === old.length && rules.every((rule, index) => rule === old[index])) continue
      sections.set(name, rules)
      this.changing.add(hook)
    }
    this.sections = sections
    this.additions.read(hook, config)
  }

  /** A rule that the hook leaves alone stays the same object. Of several values that one may get, the loosest counts. */
  private readRules(
    hook: KnownHook,
    holder: View,
    agent: string | undefined,
    old: readonly PermissionRule[],
  ): PermissionRule[] {
    const found = new Map<string, PermissionRule>()
    const doubt = (value: View): void => {
      const options = value.options()
      if (options.length > 1 || isOpaque(value) || options.some((it) => it.isOpen())) this.doubtful.add(hook)
    }
    const add = (key: string, pattern: string, value: View, parent: View, name: string): void => {
      const earlier = found.get(`${key}\0${pattern}`)?.action
      const action = ACTIONS.find((it) => it === earlier || value.options().some((option) => textOf(option) === it))
      if (!action || action === earlier) return
      const same = old.find((rule) => rule.key === key && rule.pattern === pattern && rule.action === action)
      const span = same?.span ?? this.placeOf(hook, parent, name)
      found.set(
        `${key}\0${pattern}`,
        same ?? { key, writtenKey: key, pattern, action, origin: "plugin", agent, span, keySpan: span },
      )
    }
    const permission = holder.get("permission")
    if (permission.options().every((it) => isOpaque(it))) {
      if (old.length > 0 || agent === undefined) this.doubtful.add(hook)
      return [...old]
    }
    if (!isNothing(permission)) doubt(permission)
    add("*", "*", permission, holder, "permission")
    for (const map of optionsOfKind(permission, "object"))
      for (const [key, value] of entriesOf(map)) {
        doubt(value)
        add(key, "*", value, map, key)
        for (const patterns of optionsOfKind(value, "object"))
          for (const [pattern, action] of entriesOf(patterns)) {
            doubt(action)
            add(key, pattern, action, patterns, pattern)
          }
      }
    return [...found.values()]
  }

  private placeOf(hook: KnownHook, object: View, key: string): Span {
    const place = object.placeOf(key)?.key
    if (place && !isInHarness(place)) return place
    const name = key.replace(/[^\w]/g, "\\$&")
    return (
      this.runner.find(hook, new RegExp(String.raw`(?:\.${name}|\[["']${name}["']\])\s*(?:\?\?|\|\|)?=(?!=)`)) ??
      hook.span
    )
  }

  /** One for each place in the plugin that gives some call a looser verdict than the config files do. */
  private loosenings(hook: KnownHook, before: Sections): Defect[] {
    const { agents } = this.runner.setting.permissions
    const rules = new Rules([], ({ pattern }) => pattern)
    const added = [...this.sections.keys()].filter(
      (name) => name !== undefined && !agents.some((it) => it.name === name),
    )
    const blank = (name = ""): Agent => ({ name, builtIn: false, internal: false, mode: "all", rules: [] })
    const found = new Map<string, Defect>()
    for (const agent of [...agents.filter(({ internal }) => !internal), ...added.map(blank)]) {
      const [old, now] = [withRules(agent, before), withRules(agent, this.sections)]
      const changed = now.rules.filter((rule) => !old.rules.includes(rule))
      for (const { key, pattern } of [...changed, ...old.rules].slice(0, MOST_RULES)) {
        const [was, is] = [old, now].map((each) => rules.match(each, { key, subject: pattern }))
        const lifted = was?.decidedBy
        const action = is?.decidedBy?.action ?? "allow"
        if (!lifted || STRICTNESS[action] >= STRICTNESS[lifted.action]) continue
        const isPlanned = lifted.origin === "default" && !GUARDING_DEFAULTS.has(lifted.key)
        const span = (is?.decidedBy && changed.includes(is.decidedBy) && is.decidedBy.span) || hook.span
        if (isPlanned || found.has(`${span.start}`)) continue
        const what = `${pattern === "*" ? "" : `\`${pattern}\` under `}\`${key}\``
        found.set(`${span.start}`, {
          span,
          kind: `loosens ${key} ${pattern}`,
          message: `The plugin's \`config\` hook turns the ${lifted.origin === "default" ? "default " : ""}\`${lifted.action}\` for ${what} into \`${action}\`, so the config does not show the rules that hold.`,
          advice: "Write the rule in the config, where a reviewer sees it, and remove it from the hook.",
        })
      }
    }
    return [...found.values()]
  }
}

function asConfig(rules: readonly PermissionRule[]): object {
  const byKey = new Map<string, [string, string][]>()
  for (const { key, pattern, action } of rules) remember(byKey, key, () => []).push([pattern, action])
  const valueOf = ([first, ...others]: [string, string][]): unknown =>
    first?.[0] === "*" && others.length === 0 ? first[1] : Object.fromEntries(first ? [first, ...others] : [])
  return Object.fromEntries(Array.from(byKey, ([key, entries]) => [key, valueOf(entries)]))
}

/** The defaults come first, then the shared rules and the agent's own, and last OpenCode's way to its own files. */
function withRules(agent: Agent, sections: Sections): Agent {
  const defaults = agent.rules.filter(({ origin }) => origin === "default")
  const end = defaults.at(-1)?.housekeeping ? -1 : defaults.length
  const written = [...(sections.get(undefined) ?? []), ...(sections.get(agent.name) ?? [])]
  return { ...agent, rules: [...defaults.slice(0, end), ...written, ...defaults.slice(end)] }
}
