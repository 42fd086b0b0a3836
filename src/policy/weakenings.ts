import type { PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import { groupsOf, type Group } from "./groups.js"
import { isWritten, OUTSIDE_KEY, rulebooks, type Rulebook, type WrittenRule } from "./rulebook.js"
import { isCatchAll } from "./wildcards/search.js"

/** Something that OpenCode guards when there is no configuration, and calls that show whether it still does. */
export interface Protection {
  readonly id: "env-files" | "outside-folders" | "plan-read-only"
  readonly key: string
  readonly inputs: readonly string[]
  /** A pattern that also matches this was not written to open the protected thing. */
  readonly unrelated: string
  readonly onlyFor?: string
}

const PROTECTIONS: readonly Protection[] = [
  { id: "env-files", key: "read", inputs: [".env", ".env.local", "api/.env"], unrelated: ".editorconfig" },
  { id: "outside-folders", key: OUTSIDE_KEY, inputs: ["/etc/*"], unrelated: "/srv/*" },
  { id: "plan-read-only", key: "edit", inputs: ["src/index.ts"], unrelated: "README.md", onlyFor: "plan" },
]

/** A broad allow that decides a call which OpenCode would have guarded. */
export interface Removal {
  readonly rule: WrittenRule
  readonly input: string
  /** The broad allows, this one among them, that can just go. None where calls count on them, as after `"*": "deny"`. */
  readonly needless: readonly WrittenRule[]
  /** The defaults that it outranks, from the one that protects on. */
  readonly defaults: readonly PermissionRule[]
}

export interface Weakening {
  readonly protection: Protection
  /** One for each rule. They are all top-level, or all inside agents. */
  readonly removals: Group<Removal>
}

export function* findWeakenings(project: Project): Iterable<Weakening> {
  for (const protection of PROTECTIONS) {
    const agents = rulebooks(project).agents.filter(({ name }) => (protection.onlyFor ?? name) === name)
    const found = agents.flatMap((agent) =>
      protection.inputs.flatMap((input) => removal(project, rulebooks(project).of(agent), protection, input) ?? []),
    )
    const firsts = groupsOf(found, ({ rule }) => rule).map(([first]) => first)
    for (const removals of groupsOf(firsts, ({ rule }) => rule.agent === undefined)) yield { protection, removals }
  }
}

function removal(project: Project, book: Rulebook, protection: Protection, input: string): Removal | undefined {
  const { key, unrelated } = protection
  const [rule, ...earlier] = book.matching(key, input)
  if (!rule || !isWritten(rule) || rule.action !== "allow") return undefined
  const byDefault = earlier.find(({ origin }) => origin === "default")
  const isProtected = byDefault !== undefined && byDefault.action !== "allow"
  if (!isProtected || !book.matching(key, unrelated).includes(rule)) return undefined
  const defaults = book.under(key).filter((one) => one.origin === "default" && !book.isAfter(byDefault, one))
  return { rule, input, needless: needlessAllows(project, book, key, rule), defaults }
}

/** Without them the defaults decide again, so they must be the only rules of the user's that come before. */
function needlessAllows({ permissions }: Project, book: Rulebook, key: string, last: WrittenRule): WrittenRule[] {
  // An entry that a later one has replaced would come back into force.
  const replaced = permissions.replaced.flatMap(({ rule }) =>
    rule.key === last.key && rule.agent === last.agent ? rule : [],
  )
  const written = [...replaced, ...book.under(key).filter((rule) => !book.isAfter(rule, last))].filter(isWritten)
  const isNeedless = (rule: WrittenRule): boolean =>
    rule.action === "allow" &&
    isCatchAll(rule.pattern) &&
    // An agent's `"*": "allow"` also lifts the top-level rules for other keys.
    (rule.key === key ||
      book.rules.every((other) => !isWritten(other) || other.action === "allow" || book.isAfter(other, rule)))
  return written.every(isNeedless) ? written.filter(({ agent }) => agent === last.agent) : []
}
