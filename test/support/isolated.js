// What the two conformance suites share: pinned packages in a cache, and a network that has only loopback.
import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "opencode-lint-conformance")

/** Installs the packages under a name in the cache, once, and returns their `node_modules`. */
export function installOnce(name, dependencies) {
  const folder = join(CACHE, name)
  const done = join(folder, "installed")
  if (!existsSync(done)) {
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies }))
    execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"], {
      stdio: "inherit",
    })
    writeFileSync(done, "")
  }
  return join(folder, "node_modules")
}

/** Ends the process unless this is Linux and the programs are on the PATH. */
export function requirePrograms(programs) {
  if (process.platform !== "linux") {
    console.error("The conformance suite needs Linux, for its network namespace.")
    process.exit(2)
  }
  const isThere = (program) => spawnSync("sh", ["-c", 'command -v "$1"', "sh", program]).status === 0
  const missing = ["ip", "unshare", ...programs].filter((program) => !isThere(program))
  if (missing.length > 0) {
    console.error(`The conformance suite needs these programs on the PATH: ${missing.join(", ")}.`)
    process.exit(2)
  }
}

/** Runs vitest where only loopback can be reached, and ends the process. Arguments other than --short go to vitest. */
export function runIsolated(config, variables) {
  const given = process.argv.slice(2)
  const env = { ...process.env, ...variables, CONFORMANCE_SHORT: given.includes("--short") ? "1" : "" }
  const vitest = ["npx", "vitest", "run", "--config", config, ...given.filter((word) => word !== "--short")]
  const namespace = [process.getuid() === 0 ? "-n" : "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
  const { status, error } = spawnSync("unshare", [...namespace, ...vitest], { stdio: "inherit", env })
  if (error) console.error(`Cannot run unshare: ${error.message}`)
  process.exit(status ?? 2)
}
