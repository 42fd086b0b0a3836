import type { Action, Agent, PermissionRule } from "../facts/permissions.js"
import type { Dialect, Project } from "../facts/project.js"
import type { Span } from "../facts/source.js"
import { rulesByKey } from "../opencode/access/by-key.js"
import { STRICTNESS } from "../opencode/access/rules.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { remember } from "../util/remember.js"
import { RuleIndex } from "./rule-index.js"
import { findText, sampleOf, usualSpelling, type Subject } from "./wildcards/sample.js"
import { endsAgree, isCatchAll, type Search } from "./wildcards/search.js"

export const OUTSIDE_KEY = "external_directory"

/** Keys that no tool owns, and that can be asked about like one. */
export const PLAIN_KEYS = [OUTSIDE_KEY, "doom_loop"]

/** A rule that stands in one of the project's files. */
export type WrittenRule = PermissionRule & { readonly span: Span }

export const isWritten = (rule: PermissionRule): rule is WrittenRule => rule.span !== undefined

/** An input, with the rule that has the last word on it. */
export interface Decision {
  readonly input: string
  readonly rule: PermissionRule
}

export const isLooser = (action: Action, than: Action): boolean => STRICTNESS[action] < STRICTNESS[than]

export const isBlanketDeny = (rule: PermissionRule): boolean => rule.action === "deny" && rule.pattern === "*"

/** OpenCode's own `policies` that deny calls under a key. */
export const denyingPolicies = ({ permissions }: Project, key: string): WrittenRule[] =>
  permissions.policies
    .filter(isWritten)
    .filter(({ action, pattern }) => action === "deny" && pattern.startsWith(`${key}:`))

export const isBuiltInId = ({ builtIns }: Dialect, id: string): boolean => builtIns.some((tool) => tool.id === id)

export function subjectOf(opencode: Dialect, key: string): Subject {
  if (key === OUTSIDE_KEY) return "folder"
  return opencode.builtIns.find((tool) => tool.key === key)?.subject ?? "name"
}

/** Rules that a person wrote under one key, for one agent or for all, have the same block. */
export const blockOf = (rule: WrittenRule): string => JSON.stringify([rule.span.file, rule.agent, rule.writtenKey])

/** Tells a rule from the others in its file, wherever its line is. */
export const identityOf = (rule: PermissionRule): string[] => [
  rule.agent ?? "",
  rule.origin,
  rule.writtenKey,
  rule.pattern,
]

/** How many later rules may join in covering one pattern before the question counts as undecided. */
const MOST_COVERING_RULES = 64

/**
 * An ordered list of rules, for the questions that are about every input rather than one.
 * Rules with `{env:…}` or `{file:…}` are left out, as nothing is known about what they match.
 */
export class Rulebook {
  readonly rules: readonly PermissionRule[]
  private readonly ranks = new Map<PermissionRule, number>()
  private byKey?: ReturnType<typeof rulesByKey>

  constructor(
    rules: readonly PermissionRule[],
    private readonly index: RuleIndex,
    private readonly opencode: Dialect,
  ) {
    this.rules = rules.filter((rule) => !rule.symbolic)
    this.rules.forEach((rule, rank) => this.ranks.set(rule, rank))
  }

  has(rule: PermissionRule): boolean {
    return this.ranks.has(rule)
  }

  isAfter(rule: PermissionRule, other: PermissionRule | undefined): boolean {
    return (this.ranks.get(rule) ?? -1) > (other ? (this.ranks.get(other) ?? -1) : -1)
  }

  /** The rules that apply to a key, in order. */
  under(key: string): readonly PermissionRule[] {
    return (this.byKey ??= rulesByKey(this.rules))(key)
  }

  /** The rules that match, the one with the last word first. */
  matching(key: string, input: string): PermissionRule[] {
    const rules = this.index.matching(key, input).filter((rule) => this.has(rule))
    return rules.sort((one, other) => (this.isAfter(one, other) ? -1 : 1))
  }

  decide(key: string, input: string): PermissionRule | undefined {
    let last: PermissionRule | undefined
    for (const rule of this.index.matching(key, input)) if (this.isAfter(rule, last)) last = rule
    return last
  }

  /** An input on which the rule has the last word. */
  witness(rule: PermissionRule, key: string): string | undefined {
    const found = this.has(rule) ? this.searchDecidedBy(rule, key) : "impossible"
    return typeof found === "string" ? undefined : found.text
  }

  /**
   * Looks for an input on which `rule` has the last word. Each failed try names a later rule to steer clear of,
   * so only the few rules that are really in the way reach the automaton.
   */
  searchDecidedBy(
    rule: PermissionRule,
    key: string,
    within: readonly string[] = [],
    except: readonly string[] = [],
  ): Search {
    if (within.length + except.length === 0) {
      const text = this.index.sampleOf(rule, key)
      if (this.decide(key, text) === rule) return { text }
    }
    const none = [...except]
    for (let tries = 0; tries <= MOST_COVERING_RULES; tries++) {
      const found = findText({ all: [...within, rule.pattern], none }, subjectOf(this.opencode, key))
      if (typeof found === "string") return found
      const last = this.decide(key, found.text)
      if (!last || !this.isAfter(last, rule)) return found
      none.push(last.pattern)
    }
    return "undecided"
  }

  /** An input that matches `pattern` and none of `except`, on which a wanted rule has the last word. */
  find(
    key: string,
    pattern: string,
    wanted: (rule: PermissionRule) => boolean,
    except: readonly string[] = [],
  ): Decision | undefined {
    const subject = subjectOf(this.opencode, key)
    const sample = sampleOf(usualSpelling(pattern, subject), subject)
    const usual = this.decide(key, sample)
    const isExcepted = except.some((other) => matchesWildcard(usualSpelling(other, subject), sample))
    if (usual && wanted(usual) && !isExcepted) return { input: sample, rule: usual }
    return this.findLast(key, pattern, wanted, except)
  }

  /** The same, for the last wanted rule that decides any such input. */
  findLast(
    key: string,
    pattern: string,
    wanted: (rule: PermissionRule) => boolean,
    except: readonly string[] = [],
  ): Decision | undefined {
    const subject = subjectOf(this.opencode, key)
    for (const rule of this.under(key).toReversed()) {
      if (wanted(rule) && endsAgree(usualSpelling(rule.pattern, subject), usualSpelling(pattern, subject))) {
        const found = this.searchDecidedBy(rule, key, [pattern], except)
        if (typeof found !== "string") return { input: found.text, rule }
      }
      if (isCatchAll(rule.pattern)) break
    }
    return undefined
  }
}

/** A project's rulebooks, which share one index. */
class Rulebooks {
  /** The agents that are offered tools. */
  readonly agents: readonly Agent[]
  private readonly index: RuleIndex
  private readonly books = new Map<Agent, Rulebook>()
  private sharedBook?: Rulebook

  constructor(private readonly project: Project) {
    const { agents, written } = project.permissions
    this.agents = agents.filter((agent) => !agent.internal)
    const rules = new Set(written)
    for (const agent of agents) for (const rule of agent.rules) rules.add(rule)
    this.index = new RuleIndex(rules, (key) => subjectOf(project.opencode, key))
  }

  of(agent: Agent): Rulebook {
    return remember(this.books, agent, () => this.listing(agent.rules))
  }

  /** The rules that all agents have. */
  get shared(): Rulebook {
    return (this.sharedBook ??= this.listing(sharedRules(this.project.permissions.agents)))
  }

  /** The rules that a written rule has to hold its own against: its agent's, or those that all agents share. */
  around({ agent: name }: PermissionRule): Rulebook | undefined {
    if (name === undefined) return this.shared
    const agent = this.agents.find((known) => known.name === name)
    return agent && this.of(agent)
  }

  private listing(rules: readonly PermissionRule[]): Rulebook {
    return new Rulebook(rules, this.index, this.project.opencode)
  }
}

/** The top-level rules, after the defaults that every agent has. */
function sharedRules(agents: readonly Agent[]): PermissionRule[] {
  const defaults = agents.map(({ rules }) => new Set(rules.filter((rule) => rule.origin === "default")))
  const isShared = (rule: PermissionRule): boolean =>
    rule.origin === "default" ? defaults.every((own) => own.has(rule)) : rule.agent === undefined
  return agents[0]?.rules.filter(isShared) ?? []
}

export const rulebooks = oncePerProject((project) => new Rulebooks(project))

/** Keeps what several lint rules need for as long as the project lives. */
export function oncePerProject<Value>(compute: (project: Project) => Value): (project: Project) => Value {
  const known = new WeakMap<Project, Value>()
  return (project) => {
    const value = known.get(project) ?? compute(project)
    known.set(project, value)
    return value
  }
}
