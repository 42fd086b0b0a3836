import { dirname, join, sep } from "node:path"
import { exists } from "../../workspace/discovery.js"
import { DiskFiles } from "../../workspace/disk.js"
import { isInside, relativePath } from "../../workspace/paths.js"
import { nameOf } from "../terminal.js"
import { create, say, sayKept } from "./create.js"
import type { HookManager } from "./flags.js"
import { gitPath, huskyFolderOf, installedBin, type HuskyFolder } from "./hook-places.js"

const LINTER = "opencode-lint"
const FLAGS = "--staged --allow-empty"
const EXECUTABLE = 0o755

interface Manager {
  /** The configs that it reads. A new one gets the first name. */
  readonly files: readonly [string, ...string[]]
  readonly lines: (script: readonly string[]) => readonly string[]
  readonly activate: string
}

const LEFTHOOK_FILES = ["lefthook", "lefthook-local"]
  .flatMap((name) => [name, `.${name}`, `.config/${name}`])
  .flatMap((stem) => ["yml", "yaml", "toml", "json", "jsonc"].map((extension) => `${stem}.${extension}`))

const MANAGERS: Readonly<Record<Exclude<HookManager, "git" | "husky">, Manager>> = {
  lefthook: {
    files: ["lefthook.yml", ...LEFTHOOK_FILES],
    lines: (script) => ["pre-commit:", "  commands:", "    opencode-lint:", "      run: |", ...indented(script, 8)],
    activate: "lefthook install",
  },
  "pre-commit": {
    files: [".pre-commit-config.yaml"],
    lines: (script) => [
      "repos:",
      "  - repo: local",
      "    hooks:",
      "      - id: opencode-lint",
      "        name: opencode-lint",
      "        language: system",
      "        pass_filenames: false",
      "        always_run: true",
      ...(script.length === 1
        ? script.map((command) => `        entry: ${command}`)
        : ["        entry: sh -c", "        args:", "          - |", ...indented(script, 12)]),
    ],
    activate: "pre-commit install",
  },
}

/** Sets up the hook for the manager that is named, else for the one that the repository uses, else for git itself. */
export function addHook(root: string, wanted?: HookManager): void {
  const husky = huskyFolderOf(root)
  // While husky is on, git runs only the hooks that husky generates, and an edit of those does not last.
  if (wanted === "husky" || (husky && wanted === undefined) || (husky?.isOn && wanted === "git")) {
    return addHuskyHook(root, husky ?? { folder: join(root, ".husky"), isOn: false, isRunByGit: false })
  }
  const configOf = ({ files }: Manager): string | undefined => files.map((name) => join(root, name)).find(exists)
  const manager = wanted === "git" ? undefined : wanted ? MANAGERS[wanted] : Object.values(MANAGERS).find(configOf)
  if (!manager) return addGitHook(root)

  const bin = installedBin(root, LINTER)
  const lines = manager.lines(bin ? scriptFor(bin) : [`${LINTER} ${FLAGS}`])
  const present = configOf(manager)
  if (present) return suggestLines(root, present, lines)
  create(root, join(root, manager.files[0]), textOf(lines))
  say(`  Run \`${manager.activate}\` once to turn it on.`)
}

/** Husky is on only in a worktree that has its own `node_modules`, so this hook needs no other place to look. */
function addHuskyHook(root: string, { folder, isOn, isRunByGit }: HuskyFolder): void {
  const hook = join(folder, "pre-commit")
  const line = `${shellWord(installedBin(root, LINTER, folder) ?? LINTER)} ${FLAGS}`
  if (exists(hook)) return suggestLines(root, hook, [line])
  if (isRunByGit) create(root, hook, textOf(["#!/bin/sh", line]), EXECUTABLE)
  else create(root, hook, textOf([line]))
  if (isOn) return
  const place = relativePath(root, folder)
  const husky = installedBin(root, "husky", folder)
  const command = place === ".husky" ? "npx husky" : `${husky ? shellWord(husky) : "npx husky"} ${shellWord(place)}`
  say(`  Run \`${command}\` once, at the root of the repository, to turn it on.`)
}

function addGitHook(root: string): void {
  const gitFolder = gitPath(root, "--git-common-dir")
  const hook = join(gitPath(root, "--git-path", "hooks"), "pre-commit")
  const bin = installedBin(root, LINTER)
  // A hook in git's own folder is never committed, so it may name this very installation.
  const isElsewhere = bin !== undefined && isInside(gitFolder, hook) && !exists(join(dirname(gitFolder), bin))
  const script = bin
    ? scriptFor(bin, isElsewhere ? pathWord(join(root, bin)) : undefined)
    : [`node ${pathWord(join(__dirname, "cli.js"))} ${FLAGS}`]
  const added = [...script.slice(0, -1), `${script.at(-1)} || exit`]
  const owner = [root, gitFolder].find((folder) => isInside(folder, hook))
  if (exists(hook)) suggestLines(owner ?? root, hook, added)
  else if (owner) create(owner, hook, textOf(["#!/bin/sh", ...script]), EXECUTABLE)
  else say(`Left ${hook} alone: other repositories may share it. To use it, add:`, ...indented(added, 4))
}

/** All worktrees share their hooks, and one that has no `node_modules` borrows the linter of the main one. */
function scriptFor(bin: string, fallback = '"$(git rev-parse --git-common-dir)/../$linter"'): string[] {
  return [`linter=${shellWord(bin)}`, `test -x "$linter" || linter=${fallback}`, `"$linter" ${FLAGS}`]
}

function suggestLines(root: string, file: string, lines: readonly string[]): void {
  const content = new DiskFiles({ root, trusted: [root] }).read(file)
  const text = "text" in content ? content.text : ""
  if (!/opencode-lint|cli\.js'? (?:--staged )?--allow-empty/.test(text)) {
    const what = /\.(?:toml|jsonc?)$/.test(file) ? " what this YAML says" : ""
    return say(`Kept ${nameOf(file)}. To run the linter from it, add${what}:`, ...indented(lines, 4))
  }
  sayKept(file)
  if (!text.includes("--staged")) say("  Give the linter `--staged` there, so that it reads what is being committed.")
}

const indented = (lines: readonly string[], depth: number): string[] => lines.map((line) => " ".repeat(depth) + line)

const textOf = (lines: readonly string[]): string => `${lines.join("\n")}\n`

const pathWord = (path: string): string => shellWord(path.replaceAll(sep, "/"))

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}
