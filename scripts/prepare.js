// Builds the package when it is packed, or installed from git.
import { execFileSync } from "node:child_process"
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { ROOT } from "./build/settings.js"

const COMPILER = join(ROOT, "node_modules/typescript/bin/tsc")
const TYPES = join(ROOT, "dist/types")

/** `npm pack --json` prints to standard output, so all of ours goes to standard error. */
function node(...args) {
  execFileSync(process.execPath, args, { cwd: ROOT, stdio: ["ignore", process.stderr, process.stderr] })
}

// pre-commit and `npm install --global` run this script without the development dependencies.
if (!existsSync(COMPILER)) {
  const here = ["--global=false", "--location=project", `--prefix=${ROOT}`]
  node(process.env.npm_execpath, "install", ...here, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund")
}

node("scripts/build.js")

rmSync(TYPES, { recursive: true, force: true })
node(COMPILER, "--project", "scripts/tsconfig.types.json")
writeFileSync(join(TYPES, "package.json"), '{ "type": "module" }\n')
