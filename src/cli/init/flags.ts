import { type Command, InvalidArgumentError, Option } from "commander"
import { PRESET_NAMES } from "../../config/choices.js"

const HOOK_MANAGERS = ["git", "husky", "lefthook", "pre-commit"] as const

export type HookManager = (typeof HOOK_MANAGERS)[number]

export type Preset = (typeof PRESET_NAMES)[number]

export interface InitFlags {
  readonly policy?: Preset
  readonly hook?: true | HookManager
  readonly workflow?: true | string
  readonly baseline?: true
}

/** Gives `init` its flags. It is apart from what they do, which `--help` never has to load. */
export function withInitFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--policy <preset>", "adopt a team policy, with permission rules that meet it").choices(PRESET_NAMES),
    )
    .addOption(
      new Option("--hook [manager]", "lint before each commit (default: the manager in use, else git)").choices(
        HOOK_MANAGERS,
      ),
    )
    .option("--workflow [action]", "add a GitHub workflow that uses this OWNER/REPOSITORY@COMMIT", parseAction)
    .option("--baseline", "record today's findings, so that only new ones fail")
}

function parseAction(value: string): string {
  if (/^[\w.-]+(\/[\w.-]+)+@[\w./-]+$/.test(value)) return value
  throw new InvalidArgumentError("Write it as OWNER/REPOSITORY@COMMIT.")
}
