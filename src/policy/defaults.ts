import type { Agent } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import { unique } from "./groups.js"
import { isWritten, OUTSIDE_KEY, rulebooks, type WrittenRule } from "./rulebook.js"

/** Something that OpenCode guards when there is no configuration, and a call that shows whether it still does. */
export interface Protection {
  readonly id: "env-files" | "outside-folders" | "plan-read-only"
  readonly key: string
  readonly input: string
  /** A pattern that also matches this was not written to open the protected thing. */
  readonly unrelated: string
  readonly onlyFor?: string
}

const PROTECTIONS: readonly Protection[] = [
  { id: "env-files", key: "read", input: ".env", unrelated: ".editorconfig" },
  { id: "outside-folders", key: OUTSIDE_KEY, input: "/etc/*", unrelated: "/srv/*" },
  { id: "plan-read-only", key: "edit", input: "src/index.ts", unrelated: "README.md", onlyFor: "plan" },
]

export interface Weakening {
  readonly protection: Protection
  /** All top-level, or all inside agents. */
  readonly rules: readonly [WrittenRule, ...WrittenRule[]]
}

export function* findWeakenings(project: Project): Iterable<Weakening> {
  for (const protection of PROTECTIONS) {
    const removing = unique(rulebooks(project).agents.flatMap((agent) => remover(project, agent, protection) ?? []))
    for (const isTopLevel of [true, false]) {
      const [first, ...others] = removing.filter((rule) => (rule.agent === undefined) === isTopLevel)
      if (first) yield { protection, rules: [first, ...others] }
    }
  }
}

function remover(project: Project, agent: Agent, protection: Protection): WrittenRule | undefined {
  const { key, input, unrelated, onlyFor = agent.name } = protection
  if (agent.name !== onlyFor) return undefined
  const book = rulebooks(project).of(agent)
  const [last, ...earlier] = book.matching(key, input)
  if (!last || !isWritten(last) || last.action !== "allow") return undefined
  const byDefault = earlier.find(({ origin }) => origin === "default")
  const isProtected = byDefault !== undefined && byDefault.action !== "allow"
  return isProtected && book.matching(key, unrelated).includes(last) ? last : undefined
}
