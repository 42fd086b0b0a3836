import { spawnSync } from "node:child_process"
import { join } from "node:path"

export const REPOSITORY = join(import.meta.dirname, "../..")
export const CLI = join(REPOSITORY, "dist/cli.js")

/** Runs the built command. `npm test` builds it first. */
export function runCli(cwd: string, args: readonly string[] = [], env: NodeJS.ProcessEnv = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: 100_000,
  })
  return { status, stdout, stderr }
}
