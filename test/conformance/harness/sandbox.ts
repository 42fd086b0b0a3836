import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { networkInterfaces, tmpdir } from "node:os"
import { join } from "node:path"
import { writeFiles } from "../../support/project.js"

export type Texts = Readonly<Record<string, string>>

export const DUMMY_TOKEN = "dummy-token"

/** Throw-away surroundings for one server: a scratch home, and projects that need no install. */
export function createSandbox(modules: string, homeFiles: Texts) {
  if (Object.keys(networkInterfaces()).some((name) => name !== "lo"))
    throw new Error("OpenCode is only started in a loopback-only network namespace: use `npm run test:conformance`.")
  const root = realpathSync(mkdtempSync(join(tmpdir(), "conformance-")))
  const home = join(root, "home")
  const env = {
    PATH: process.env.PATH,
    SHELL: "/bin/bash",
    HOME: home,
    GITHUB_TOKEN: DUMMY_TOKEN,
    TMPDIR: join(root, "tmp"),
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_DATA_HOME: join(home, ".local/share"),
    XDG_STATE_HOME: join(home, ".local/state"),
    XDG_CACHE_HOME: join(home, ".cache"),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  }
  const write = (folder: string, files: Texts) => {
    mkdirSync(folder, { recursive: true })
    writeFiles(folder, files)
    const configFolders = Object.keys(files).flatMap((path) => /^(.*\/)?\.opencode(?=\/)/.exec(path)?.[0] ?? [])
    // A project that names a registry is about the install itself.
    if (".opencode/.npmrc" in files) return
    for (const path of new Set(configFolders)) provideModules(join(folder, path), modules)
  }
  mkdirSync(env.TMPDIR)
  symlinkSync(modules, join(root, "node_modules"))
  write(home, homeFiles)
  provideModules(join(env.XDG_CONFIG_HOME, "opencode"), modules)
  let projects = 0
  return {
    root,
    home,
    env,
    addProject(files: Texts, git: boolean, inHome: boolean) {
      const folder = join(inHome ? home : root, `project-${++projects}`)
      write(folder, files)
      if (git) execFileSync("git", ["init", "-q", folder], { env })
      return folder
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
  }
}

/** OpenCode skips its install when a config folder has node_modules and a lock file that names its package. */
function provideModules(folder: string, modules: string) {
  mkdirSync(folder, { recursive: true })
  if (!existsSync(join(folder, "node_modules"))) symlinkSync(modules, join(folder, "node_modules"))
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }
  writeFileSync(join(folder, "package-lock.json"), JSON.stringify(lock))
}
