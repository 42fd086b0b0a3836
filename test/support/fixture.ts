import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { relativePath } from "../../src/workspace/paths.js"
import { REPOSITORY } from "./cli.js"

const FOLDER = join(REPOSITORY, "fixtures")

export const FIXTURES = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name)

/** The files of an example project, by relative path. */
export function fixture(name: string): Record<string, string> {
  const root = join(FOLDER, name)
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
  return Object.fromEntries(paths.map((path) => [relativePath(root, path), readFileSync(path, "utf8")]))
}
