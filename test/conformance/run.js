// Installs the pinned releases of OpenCode, then runs the suite where only loopback can be reached.
// Arguments other than --short go to vitest.
import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { install } from "./install.js"

if (process.platform !== "linux") {
  console.error("The conformance suite needs Linux, for its network namespace.")
  process.exit(2)
}

// Without ripgrep on the PATH, OpenCode would try to download it.
const missing = ["git", "ip", "rg", "unshare"].filter((program) => spawnSync(program, ["-V"]).error)
if (missing.length > 0) {
  console.error(`The conformance suite needs these programs on the PATH: ${missing.join(", ")}.`)
  process.exit(2)
}

const given = process.argv.slice(2)
const env = {
  ...process.env,
  CONFORMANCE_RELEASES: JSON.stringify({ 1: install(1), 2: install(2) }),
  CONFORMANCE_SHORT: given.includes("--short") ? "1" : "",
}
const vitest = ["npx", "vitest", "run", "--config", join(import.meta.dirname, "vitest.config.ts")]
const namespace = [process.getuid() === 0 ? "-n" : "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
const { status, error } = spawnSync(
  "unshare",
  [...namespace, ...vitest, ...given.filter((word) => word !== "--short")],
  {
    stdio: "inherit",
    env,
  },
)
if (error) console.error(`Cannot run unshare: ${error.message}`)
process.exit(status ?? 2)
