import type { PermissionRule } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Span } from "../facts/source.js"
import type { Batch } from "../fixes/batch.js"
import { isConfigFile } from "../fixes/fix.js"
import { withRulesFrom } from "../opencode/index.js"
import { findLoosening, type Loosening } from "../policy/loosening.js"
import { remember } from "../util/remember.js"
import type { Files } from "../workspace/files.js"
import { withTexts } from "../workspace/overlay.js"
import type { Analysis } from "./workspace.js"

const isMarkdown = (file: string): boolean => file.endsWith(".md")

/** A call that the fixes make looser between two readings of a project, beyond what a rule that they mend says. */
export function looseningBy(batch: Batch, before: Project, after: Project): Loosening | undefined {
  const isMended = ({ span, keySpan }: PermissionRule): boolean =>
    [span, keySpan].some((place) => place !== undefined && batch.mends(place))
  return findLoosening(withoutRules(before, batch.retired()), after, isMended)
}

/** The comparison tries every text, and would count `./src/a` as a call that `./src/*` had denied. */
function withoutRules(project: Project, spans: readonly Span[]): Project {
  if (spans.length === 0) return project
  const placeOf = (span: Span): string => `${span.start}:${span.file}`
  const places = new Set(spans.map(placeOf))
  const agents = project.permissions.agents.map((agent) => ({
    ...agent,
    rules: agent.rules.filter(({ span }) => !span || !places.has(placeOf(span))),
  }))
  return { ...project, permissions: { ...project.permissions, agents } }
}

/** Tries fixes on a project's config alone, which costs far less than analysing its code again. */
export class ConfigTrial {
  private readonly readings = new Map<string, { files: Files; before: Project }>()

  constructor(private readonly analysis: Pick<Analysis, "files" | "versions">) {}

  loosening(batch: Batch): Loosening | undefined {
    const texts = batch.texts(this.analysis.files, isConfigFile)
    const [config = ""] = texts.size === 1 ? texts.keys() : []
    for (const project of this.analysis.versions) {
      const { files, before } = this.reading(project, config)
      const found = looseningBy(batch, before, withRulesFrom(withTexts(files, texts), project))
      if (found) return found
    }
    return undefined
  }

  /** An agent's file changes no other agent, and reading all of them for each one would take quadratic time. */
  private reading(project: Project, config: string): { files: Files; before: Project } {
    const { files } = this.analysis
    if (!isMarkdown(config)) return { files, before: project }
    return remember(this.readings, `${project.opencode.major}:${config}`, () => {
      const related = filesOfAgentIn(config, project)
      const narrowed = withTexts(files, new Map(), (path) => !isMarkdown(path) || related.has(path))
      return { files: narrowed, before: withRulesFrom(narrowed, project) }
    })
  }
}

/** Several files can define one agent. Those with no rules in force are told by their name. */
function filesOfAgentIn(file: string, { permissions }: Project): Set<string> {
  const names = new Set([
    ...permissions.agents.flatMap(({ name, span }) => (span?.file === file || file.endsWith(`${name}.md`) ? name : [])),
    ...permissions.written.flatMap(({ agent, span }) => (span?.file === file ? (agent ?? []) : [])),
  ])
  const others = permissions.written.flatMap(({ agent, span }) => (agent && span && names.has(agent) ? span.file : []))
  return new Set([file, ...others])
}
