import { execFileSync } from "node:child_process"
import { join, resolve, sep } from "node:path"
import { exists } from "../../workspace/discovery.js"
import { DiskFiles } from "../../workspace/disk.js"
import { causeOf, UsageError } from "../../workspace/errors.js"
import { ancestry, isInside, relativePath } from "../../workspace/paths.js"
import { nameOf } from "../terminal.js"
import { create, say, sayKept } from "./create.js"
import type { HookManager } from "./flags.js"

const LOCAL_BIN = "node_modules/.bin/opencode-lint"
const EXECUTABLE = 0o755

interface Manager {
  /** The files that it reads. A new one gets the first name. */
  readonly files: readonly [string, ...string[]]
  /** The folder that shows it to be in use even without those files. */
  readonly folder?: string
  readonly lines: (command: string) => readonly string[]
  readonly activate: string
}

const MANAGERS: Readonly<Record<Exclude<HookManager, "git">, Manager>> = {
  husky: { files: [".husky/pre-commit"], folder: ".husky", lines: (command) => [command], activate: "npx husky" },
  lefthook: {
    files: ["lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml", "lefthook.toml", "lefthook.json"],
    lines: (command) => ["pre-commit:", "  commands:", "    opencode-lint:", `      run: ${command}`],
    activate: "lefthook install",
  },
  "pre-commit": {
    files: [".pre-commit-config.yaml"],
    lines: (command) => [
      "repos:",
      "  - repo: local",
      "    hooks:",
      "      - id: opencode-lint",
      "        name: opencode-lint",
      "        language: system",
      `        entry: ${command}`,
      "        pass_filenames: false",
      "        always_run: true",
    ],
    activate: "pre-commit install",
  },
}

/** Sets up the hook for the manager that is named, else for the one that the repository uses, else for git itself. */
export function addHook(root: string, wanted?: HookManager): void {
  const inUse = ({ files, folder }: Manager): boolean =>
    [...files, folder ?? files[0]].some((name) => exists(join(root, name)))
  const manager = wanted === "git" ? undefined : wanted ? MANAGERS[wanted] : Object.values(MANAGERS).find(inUse)
  if (!manager) return addGitHook(root)

  const lines = manager.lines(`${installedBin(root) ?? "opencode-lint"} --allow-empty`)
  const present = manager.files.map((name) => join(root, name)).find(exists)
  if (present) return suggestLines(root, present, lines)
  create(root, join(root, manager.files[0]), `${lines.join("\n")}\n`)
  say(`  Run \`${manager.activate}\` once to turn it on.`)
}

function addGitHook(root: string): void {
  const gitFolder = askGit(root, "--git-common-dir")
  const hook = join(askGit(root, "--git-path", "hooks"), "pre-commit")
  // This hook is never committed, so it may name this very installation.
  const self = `node ${shellWord(join(__dirname, "cli.js").replaceAll(sep, "/"))}`
  const line = `${installedBin(root) ?? self} --allow-empty`
  const owner = [root, gitFolder].find((folder) => isInside(folder, hook))
  if (exists(hook)) suggestLines(owner ?? root, hook, [`${line} || exit`])
  else if (owner) create(owner, hook, `#!/bin/sh\nexec ${line}\n`, EXECUTABLE)
  else say(`Left ${hook} alone: other repositories may share it. To use it, put this line in it:`, `    ${line}`)
}

/** The dev dependency's command, from the git root, where hooks run. A monorepo may have it in a subfolder. */
function installedBin(root: string): string | undefined {
  const bin = ancestry(resolve("."), root)
    .map((folder) => join(folder, LOCAL_BIN))
    .findLast(exists)
  return bin && shellWord(relativePath(root, bin))
}

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

/** Only git knows where its hooks are: worktrees and `core.hooksPath` move them. `rev-parse` runs nothing else. */
function askGit(root: string, ...question: string[]): string {
  try {
    const answer = execFileSync("git", ["-C", root, "rev-parse", ...question], {
      cwd: __dirname,
      encoding: "utf8",
      stdio: "pipe",
    })
    return resolve(root, answer.trimEnd())
  } catch (error) {
    throw new UsageError(`Cannot ask git where its hooks are: ${causeOf(error).split("\n").at(-2) ?? causeOf(error)}`)
  }
}

function suggestLines(root: string, file: string, lines: readonly string[]): void {
  const content = new DiskFiles({ root, trusted: [root] }).read(file)
  if ("text" in content && /opencode-lint|cli\.js'? --allow-empty/.test(content.text)) return sayKept(file)
  say(`Kept ${nameOf(file)}. To run the linter from it, add:`, ...lines.map((line) => `    ${line}`))
}
