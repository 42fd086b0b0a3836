import { rules } from "../../rules/index.js"
import type { Level, Report, Rule, RuleOption } from "../../rules/rule.js"
import { ruleSettingFor, type Config, type RuleLevel } from "../config/config.js"
import { LEVELS, RULE_LEVELS } from "../config/choices.js"
import type { Project } from "../facts/project.js"
import type { SuppressionFault } from "../facts/suppression.js"
import { causeOf } from "../workspace/errors.js"
import { isInside } from "../workspace/paths.js"
import { Exemptions } from "./exemptions.js"
import { Suppressions, type Suppression } from "./suppressions.js"
import type { Analysis } from "./workspace.js"

/** Levels by rule id, which outrank the config's. */
export type ForcedLevels = Readonly<Record<string, RuleLevel | undefined>>

/** A report that is switched on, with its level decided. */
export interface Hit {
  readonly rule: Rule
  readonly report: Report
  readonly severity: Level
  readonly opencode: readonly (1 | 2)[]
}

export interface Outcome {
  readonly hits: readonly Hit[]
  /** The hits that comments hide. */
  readonly suppressed: readonly Hit[]
  /** The comments that hide them. */
  readonly usedSuppressions: readonly Suppression[]
  readonly crashes: readonly string[]
}

/** Runs every rule under each version. A rule that throws is recorded, and the others still run. */
export function runRules(analysis: Analysis, forced: ForcedLevels): Outcome {
  const { config, files, locator, versions } = analysis
  const suppressions = new Suppressions(analysis.inlineConfig ? [...files.opened()] : [], locator)
  const hits = new Map<string, Hit>()
  const suppressed = new Map<string, Hit>()
  const crashes: string[] = []
  const former = analysis.history?.former
  const projects = [...(former ? [former] : []), ...versions].map((project) => {
    return { project, exemptions: new Exemptions(project, analysis) }
  })
  const wasChecked = (rule: string, file: string): boolean =>
    crashes.length === 0 && levelSetFor(rule, file, config, forced) !== "off" && isSeenWhole(file, analysis)

  for (const rule of rules.filter(({ id }) => forced[id] !== "off")) {
    const faults = rule.family === "meta" ? suppressions.faults(wasChecked) : undefined
    for (const { project, exemptions } of projects) {
      // One line of config switches the assumed version, and the team may well go on running the former one.
      if (project === former && rule.family !== "flow") continue
      try {
        for (const report of reportsOf(rule, project, analysis, faults)) {
          const severity = severityOf(rule, report, config, forced, exemptions)
          if (!severity) continue
          const hiding = [report.span, report.anchor, report.inScript].filter(
            (span) => span && suppressions.hides(rule.id, span),
          )
          const into = hiding.length > 0 ? suppressed : hits
          if (!report.harmless) merge(into, { rule, report, severity, opencode: [project.opencode.major] })
        }
      } catch (error) {
        crashes.push(`The rule ${rule.id} crashed: ${causeOf(error)}`)
      }
    }
  }
  const usedSuppressions = [...suppressions.used]
  return { hits: [...hits.values()], suppressed: [...suppressed.values()], usedSuppressions, crashes }
}

/** Not so an inherited file, of which the project above may use more, or one that did not load. */
function isSeenWhole(file: string, analysis: Analysis): boolean {
  return isInside(analysis.layout.root, file) && !lostFiles(analysis).includes(file)
}

/** The files that could not be read or loaded, so that their lack of findings says nothing. */
export function lostFiles({ versions }: Analysis): string[] {
  return versions
    .flatMap(({ toolset, permissions, surfaces }) => [
      ...[...toolset.gaps, ...permissions.gaps, ...surfaces.gaps].filter(({ extent }) => extent === "file"),
      ...toolset.loadFailures.filter(({ mild }) => !mild),
      ...permissions.problems.filter(({ fatal }) => fatal),
    ])
    .map(({ span }) => span.file)
}

function levelSetFor(rule: string, file: string, config: Config, forced: ForcedLevels): RuleLevel | undefined {
  return forced[rule] ?? ruleSettingFor(config, rule, file).level
}

/** Undefined where the rule is off or the file is ignored. */
function severityOf(
  rule: Rule,
  report: Report,
  config: Config,
  forced: ForcedLevels,
  exemptions: Exemptions,
): Level | undefined {
  const files = [report.span.file, report.anchor?.file ?? report.span.file]
  const levelIn = (file: string): RuleLevel | undefined =>
    config.ignores(file) ? "off" : levelSetFor(rule.id, file, config, forced)
  const rank = (level: RuleLevel = report.level ?? rule.level): number => RULE_LEVELS.indexOf(level)
  const [own, anchored] = files.map((file) => {
    const [here, there] = [file, exemptions.answerableFor(file, rule, report) ?? file].map(levelIn)
    return rank(there) < rank(here) ? there : here
  })
  return own === "off" || anchored === "off" ? undefined : (own ?? anchored ?? report.level ?? rule.level)
}

/** The same for one flaw, in whichever project or version it is seen. */
export function keyOf({ rule, report }: Pick<Hit, "rule" | "report">): string {
  const { span, identity, tools = [] } = report
  return JSON.stringify([rule.id, span.file, span.start, span.end, identity, tools.toSorted()])
}

/** Overrides may give a rule other options in some files, so it runs once for each set of options. */
function* reportsOf(
  rule: Rule,
  project: Project,
  { config, locator }: Analysis,
  suppressionFaults?: readonly SuppressionFault[],
): Iterable<Report> {
  const defaults = Object.entries<RuleOption>(rule.options ?? {}).map(
    ([name, option]) => [name, option.default] as const,
  )
  const overridden = config.overrides.map((override) => override.rules[rule.id]?.options).filter(Boolean)
  for (const written of [config.rules[rule.id]?.options, ...overridden]) {
    const reports = rule.check(project, {
      options: { ...Object.fromEntries(defaults), ...written },
      externalTools: config.externalTools,
      policy: config.policy,
      suppressionFaults,
      place: (span, from) => locator.place(span, from),
    })
    for (const report of reports) {
      if (ruleSettingFor(config, rule.id, report.span.file).options === written) yield report
    }
  }
}

/** A flaw that both versions share is one hit, worded as the more severe of the two. */
function merge(hits: Map<string, Hit>, hit: Hit): void {
  const key = keyOf(hit)
  const earlier = hits.get(key) ?? hit
  const worse = LEVELS.indexOf(hit.severity) < LEVELS.indexOf(earlier.severity) ? hit : earlier
  hits.set(key, { ...worse, opencode: [...new Set([...earlier.opencode, ...hit.opencode])] })
}
