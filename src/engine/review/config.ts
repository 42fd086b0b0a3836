import { isAbsolute } from "node:path"
import { rules } from "../../../rules/index.js"
import type { Rule, RuleOption } from "../../../rules/rule.js"
import { RULE_LEVELS } from "../../config/choices.js"
import { ruleSettingFor, type Config, type RuleSetting } from "../../config/config.js"
import type { Project } from "../../facts/project.js"
import { mapSides, unpaired, type Direction, type Sides } from "../../policy/changes/change.js"
import { droppedDemands } from "../../policy/changes/demands.js"
import { groupsOf, unique } from "../../policy/groups.js"
import { agentList, code, wordList } from "../../policy/wording.js"
import { relativePath } from "../../workspace/paths.js"

/** A difference between two of the linter's own configs. `subject` is the key, or the rule, to look for. */
export interface SettingChange {
  readonly direction: Direction
  readonly subject: string
  readonly message: string
}

export interface ConfigScope {
  readonly cwd: string
  readonly project: Project
  /** The project's files, on which the order of globs shows. */
  readonly files: readonly string[]
}

export function configChanges(configs: Sides<Config>, scope: ConfigScope): SettingChange[] {
  if (configs.before.sources.length + configs.after.sources.length === 0) return []
  const shown = (path: string): string => code(isAbsolute(path) ? relativePath(scope.cwd, path) : path)
  const sanitizers = mapSides(configs, (config) =>
    config.sanitizers.flatMap((it) =>
      it.sinks.map((sink) => `${code(it.export)} of ${shown(it.module)} for ${code(sink)} sinks`),
    ),
  )
  const sinks = mapSides(configs, (config) =>
    config.sinks.map(
      (it) => `argument ${it.argument} of ${code(it.export)} in ${shown(it.module)} as a ${code(it.sink)} sink`,
    ),
  )
  const external = mapSides(configs, ({ externalTools }) => externalTools.map(code))
  return [
    ...rules.flatMap((rule) => ruleChanges(rule, configs, scope)),
    ...ignoreChanges(configs, scope),
    ...listChanges("sanitizers", sanitizers, "looser", (item) => `trusts ${item}`),
    ...listChanges("sinks", sinks, "tighter", (item) => `checks ${item}`),
    ...listChanges("externalTools", external, "looser", (item) => `takes ${item} for a tool from outside the project`),
    ...versionChanges(mapSides(configs, ({ opencode }) => String(opencode))),
    ...policyChanges(configs, scope),
  ]
}

const opposite = (direction: Direction): Direction => (direction === "looser" ? "tighter" : "looser")

function listChanges(
  subject: string,
  lists: Sides<readonly string[]>,
  ofAdding: Direction,
  does: (item: string) => string,
): SettingChange[] {
  const { before, after } = unpaired(mapSides(lists, unique), (item) => item)
  return [
    ...after.map((item) => ({ direction: ofAdding, subject, message: `The linter now ${does(item)}.` })),
    ...before.map((item) => ({
      direction: opposite(ofAdding),
      subject,
      message: `The linter no longer ${does(item)}.`,
    })),
  ]
}

const globText = (cwd: string, glob: string): string =>
  glob.startsWith("!") ? `!${globText(cwd, glob.slice(1))}` : relativePath(cwd, glob)

function ignoreChanges(configs: Sides<Config>, { cwd, files }: ConfigScope): SettingChange[] {
  const globs = (isException: boolean): Sides<string[]> =>
    mapSides(configs, ({ ignoreGlobs }) =>
      ignoreGlobs.flatMap((glob) =>
        glob.startsWith("!") === isException ? code(globText(cwd, glob.replace(/^!/, ""))) : [],
      ),
    )
  const changes = [
    ...listChanges("ignore", globs(false), "looser", (glob) => `ignores ${glob}`),
    ...listChanges("ignore", globs(true), "tighter", (glob) => `exempts ${glob} from \`ignore\``),
  ]
  const hidden = files.find((file) => configs.after.ignores(file) && !configs.before.ignores(file))
  if (hidden === undefined || changes.some(({ direction }) => direction === "looser")) return changes
  const message = `The linter now ignores ${code(relativePath(cwd, hidden))}.`
  return [...changes, { direction: "looser", subject: "ignore", message }]
}

/** Compares a rule's setting at the top, under each list of globs, and in each file, where the order of overrides counts. */
function ruleChanges(rule: Rule, configs: Sides<Config>, { cwd, files }: ConfigScope): SettingChange[] {
  const top = settingChanges(
    rule,
    mapSides(configs, (config) => config.rules[rule.id] ?? {}),
    "",
  )
  const overrides = mapSides(configs, (config) => config.overrides.filter((override) => override.rules[rule.id]))
  const globs = unique([...overrides.after, ...overrides.before].flatMap((override) => override.globs))
  if (globs.length === 0) return top
  const byGlob = globs.flatMap((glob) => {
    const own = mapSides(overrides, (all) => all.findLast((override) => override.globs.includes(glob))?.rules[rule.id])
    if (JSON.stringify(own.before) === JSON.stringify(own.after)) return []
    const settings = mapSides(configs, (config, side) => ({ ...config.rules[rule.id], ...own[side] }))
    // A `!` takes files out of an override, so it is losing one that brings them under it.
    const isException = glob.startsWith("!")
    if (isException && (!overrides.before.length || !overrides.after.length)) return []
    const where = ` in ${code(globText(cwd, isException ? glob.slice(1) : glob))}`
    return settingChanges(rule, isException ? { before: settings.after, after: settings.before } : settings, where)
  })
  if ([...top, ...byGlob].some(({ direction }) => direction === "looser")) return [...top, ...byGlob]
  const byFile = files.flatMap((file) => {
    const settings = mapSides(configs, (config) => ruleSettingFor(config, rule.id, file))
    return settingChanges(rule, settings, ` in ${code(relativePath(cwd, file))}`)
  })
  return [...top, ...byGlob, ...byFile.filter(({ direction }) => direction === "looser").slice(0, 1)]
}

function settingChanges(rule: Rule, settings: Sides<Partial<RuleSetting>>, where: string): SettingChange[] {
  const change = (direction: Direction, what: string): SettingChange => ({ direction, subject: rule.id, message: what })
  const { before, after } = mapSides(settings, ({ level = rule.level }) => level)
  const drop = RULE_LEVELS.indexOf(after) - RULE_LEVELS.indexOf(before)
  const level = `The rule ${code(rule.id)} is now ${code(after)}${where}; it was ${code(before)}.`
  const options = Object.entries<RuleOption>(rule.options ?? {}).flatMap(([name, option]) => {
    const values = mapSides(settings, (setting) => setting.options?.[name] ?? option.default)
    const texts = mapSides(values, (value) => JSON.stringify(Array.isArray(value) ? value.toSorted() : value))
    if (texts.before === texts.after) return []
    const message = `The option ${code(name)} of ${code(rule.id)} is now ${code(texts.after)}${where}; it was ${code(texts.before)}.`
    return change(directionOfOption(values), message)
  })
  return [...(drop === 0 ? [] : [change(drop > 0 ? "looser" : "tighter", level)]), ...options]
}

/** A list among a rule's options holds its exceptions, and a switch makes it check more. */
function directionOfOption({ before, after }: Sides<unknown>): Direction {
  if (Array.isArray(before) && Array.isArray(after))
    return after.some((item) => !before.includes(item)) ? "looser" : "tighter"
  return typeof after === "boolean" ? (after ? "tighter" : "looser") : "changed"
}

function versionChanges({ before, after }: Sides<string>): SettingChange[] {
  if (before === after) return []
  const direction = after === "both" ? "tighter" : before === "both" ? "looser" : "changed"
  const message = `The linter's setting \`opencode\` is now ${code(after)}; it was ${code(before)}.`
  return [{ direction, subject: "opencode", message }]
}

function policyChanges(configs: Sides<Config>, { project }: ConfigScope): SettingChange[] {
  const { before, after } = mapSides(configs, ({ policy = {} }) => policy)
  if (JSON.stringify(before) === JSON.stringify(after)) return []
  const named = [before, after].flatMap(({ agents = {} }) => Object.keys(agents))
  const agents = unique([
    ...project.permissions.agents.flatMap(({ name, internal }) => (internal ? [] : name)),
    ...named,
  ])
  return (["looser", "tighter"] as const).flatMap((direction) => {
    const [from, to] = direction === "looser" ? [before, after] : [after, before]
    const demands = agents.map((agent) => ({ agent, dropped: droppedDemands(from, to, agent, project.opencode) }))
    return groupsOf(
      demands.filter(({ dropped }) => dropped.length > 0),
      ({ dropped }) => dropped.join(),
    ).map((same) => {
      const whom = same.length === agents.length ? "" : `For the ${agentList(same.map(({ agent }) => agent))}, `
      const what = `${direction === "looser" ? "no longer" : "now"} demands ${wordList(same[0].dropped)}`
      return { direction, subject: "policy", message: `${whom}${whom ? "the" : "The"} team's policy ${what}.` }
    })
  })
}
