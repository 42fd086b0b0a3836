import type { Level } from "../../rules/rule.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Policy } from "../policy/team/policy.js"

export type RuleLevel = Level | "off"
export type VersionSetting = 1 | 2 | "both" | "auto"

export interface RuleSetting {
  readonly level: RuleLevel
  readonly options?: Readonly<Record<string, unknown>>
}

export type RuleSettings = Readonly<Record<string, RuleSetting | undefined>>

/** Says whether an absolute path is one of those that a list of globs names. */
export type PathTest = (path: string) => boolean

export interface Override {
  readonly matches: PathTest
  /** The globs behind `matches`, each from the root of the file system. */
  readonly globs: readonly string[]
  readonly rules: RuleSettings
}

/** The linter's own configuration, checked, with its paths made absolute. */
export interface Config extends AnalysisSettings {
  /** The file that it was read from, then those that it extends. */
  readonly sources: readonly string[]
  readonly rules: RuleSettings
  readonly ignores: PathTest
  /** The globs behind `ignores`, each from the root of the file system. */
  readonly ignoreGlobs: readonly string[]
  /** Whether a folder and all that is below it are ignored. */
  readonly prunes: PathTest
  readonly overrides: readonly Override[]
  readonly opencode: VersionSetting
  readonly externalTools: readonly string[]
  readonly policy?: Policy
  /** `confinedTo` is the repository of the config that names it. */
  readonly baseline?: { readonly file: string; readonly confinedTo: string }
}

export const DEFAULT_CONFIG: Config = {
  sources: [],
  rules: {},
  ignores: () => false,
  ignoreGlobs: [],
  prunes: () => false,
  overrides: [],
  opencode: "auto",
  sanitizers: [],
  sinks: [],
  externalTools: [],
}

/** What the config says about a rule in one file. The last override that names the file wins. */
export function ruleSettingFor(config: Config, rule: string, file: string): Partial<RuleSetting> {
  return config.overrides
    .filter((override) => override.rules[rule] && override.matches(file))
    .reduce((setting, override) => ({ ...setting, ...override.rules[rule] }), { ...config.rules[rule] })
}
