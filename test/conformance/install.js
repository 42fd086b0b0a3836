import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import releases from "./releases.json" with { type: "json" }

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "opencode-lint-conformance")

/** Installs the pinned release of one major version, once, and returns where it is. */
export function install(major) {
  const { version, packages } = releases[major]
  const binary = releases[major].binary.replace("ARCH", process.arch)
  const folder = join(CACHE, version)
  const done = join(folder, "installed")
  if (!existsSync(done)) {
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies: { [binary]: version, ...packages } }))
    execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"], {
      stdio: "inherit",
    })
    writeFileSync(done, "")
  }
  const modules = join(folder, "node_modules")
  return { version, modules, binary: join(modules, binary, "bin/opencode") }
}
