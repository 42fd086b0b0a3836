import { InvalidArgumentError, Option, type Command } from "commander"
import type { RuleLevel, VersionSetting } from "../config/config.js"
import { RULE_LEVELS, VERSION_SETTINGS } from "../config/choices.js"

/** The flags of every command that reads projects. They can be passed to `Workspace` as they are. */
export interface ProjectFlags {
  readonly config?: string
  readonly opencode?: VersionSetting
  readonly global?: boolean
}

export function withProjectFlags(command: Command): Command {
  return command
    .option("--opencode <version>", "OpenCode to assume: 1, 2, both or auto (default: auto)", parseVersion)
    .option("--config <file>", "use this config and search for no other")
    .option("--global", "add your own OpenCode config from your home folder")
}

/** `--format`, with the first choice as its default. */
export function formatOption(...choices: string[]): Option {
  return new Option("--format <format>", "what to print").choices(choices).default(choices[0])
}

/** Gathers repeated `--rule ID=LEVEL` flags. */
export function parseRuleLevel(value: string, earlier: Record<string, RuleLevel> = {}): Record<string, RuleLevel> {
  const [, id, written] = /^([^=]+)=(.*)$/.exec(value) ?? []
  const level = RULE_LEVELS.find((allowed) => allowed === written)
  if (!id || !level) throw new InvalidArgumentError(`Write it as ID=LEVEL, with one of ${RULE_LEVELS.join(", ")}.`)
  return { ...earlier, [id]: level }
}

function parseVersion(value: string): VersionSetting {
  const version = VERSION_SETTINGS.find((allowed) => String(allowed) === value)
  if (!version) throw new InvalidArgumentError(`Allowed choices are ${VERSION_SETTINGS.join(", ")}.`)
  return version
}
