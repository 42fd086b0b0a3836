import manifest from "../../package.json" with { type: "json" }
import type { Invocation } from "../report/next-step.js"
import type { LintFlags } from "./commands/lint.js"

/** The words that start the linter again on the same projects, under the same rules. */
export function invocationOf(paths: readonly string[], flags: LintFlags): Invocation {
  const valued = (flag: string, value: string | number | undefined): string[] =>
    value === undefined ? [] : [flag, String(value)]
  return {
    program: programWords(),
    scope: [
      ...paths.map((path) => (path.startsWith("-") ? `./${path}` : path)),
      ...valued("--opencode", flags.opencode),
      ...valued("--config", flags.config),
      ...valued("--baseline", flags.baseline),
      ...Object.entries(flags.rule ?? {}).flatMap(([id, level]) => valued("--rule", level && `${id}=${level}`)),
      ...(flags.global ? ["--global"] : []),
      ...(flags.inlineConfig ? [] : ["--no-inline-config"]),
    ],
  }
}

/** A package that npx has started is not on the user's PATH. */
export function programWords(): string[] {
  const { npm_lifecycle_event: event, npm_lifecycle_script: script } = process.env
  return event === "npx" && script?.includes(manifest.name) ? ["npx", manifest.name] : [manifest.name]
}
