import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"

/** File contents by relative path. */
export type FileMap = Readonly<Record<string, string | Uint8Array>>

const written: string[] = []

/** Writes the files into a new temporary folder, a git root unless told otherwise, and returns its path. */
export function writeProject(files: FileMap, { git = true } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "opencode-lint-")))
  written.push(root)
  if (git) mkdirSync(join(root, ".git"))
  writeFiles(root, files)
  return root
}

export function writeFiles(root: string, files: FileMap) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), content)
  }
}

export function removeProjects() {
  for (const root of written.splice(0)) rmSync(root, { recursive: true, force: true })
}
