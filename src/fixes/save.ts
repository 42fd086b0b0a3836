import { accessSync, constants, lstatSync, readFileSync, realpathSync } from "node:fs"
import { basename, dirname, join, relative, sep } from "node:path"
import { causeOf } from "../workspace/errors.js"
import { isInside } from "../workspace/paths.js"
import { replaceFile } from "../workspace/write.js"

const BOM = "\uFEFF"

/** A file's whole text before and after its fixes, without a BOM. `before` is absent for a new file. */
export interface Rewrite {
  readonly file: string
  /** The repository, which a write must not leave. */
  readonly root: string
  readonly before?: string
  readonly after: string
}

/** Why the file must be left alone, as a clause; undefined when it can be written. */
export function obstacleTo({ file, root, before }: Omit<Rewrite, "after">): string | undefined {
  try {
    const exists = lstatSync(file, { throwIfNoEntry: false }) !== undefined
    const target = exists ? realpathSync.native(file) : join(realpathSync.native(dirname(file)), basename(file))
    const realRoot = realpathSync.native(root)
    if (!isInside(realRoot, target)) return "it is a link that leads out of the repository"
    if (relative(realRoot, target).split(sep).includes("node_modules")) return "it belongs to an installed package"
    accessSync(dirname(target), constants.W_OK)
    if (before === undefined) return exists ? "it was created during the run" : undefined
    accessSync(target, constants.W_OK)
    const bytes = readFileSync(target)
    if (bytes.equals(Buffer.from(bomOf(file) + before))) return undefined
    return new TextDecoder().decode(bytes) === before ? "it is not valid UTF-8" : "it changed during the run"
  } catch (error) {
    return causeOf(error)
  }
}

export function bomOf(file: string): string {
  return readFileSync(file, "utf8").startsWith(BOM) ? BOM : ""
}

/** Replaces the file in one step, keeping its BOM, mode and owner. Returns why not, if it could not. */
export function save(rewrite: Rewrite): string | undefined {
  const { file, before, after } = rewrite
  try {
    const obstacle = obstacleTo(rewrite)
    // Projects that share a file through links fix it alike, and the first has written it.
    if (obstacle) return new TextDecoder().decode(readFileSync(file)) === after ? undefined : obstacle
    replaceFile(file, (before === undefined ? "" : bomOf(file)) + after)
    return undefined
  } catch (error) {
    return causeOf(error)
  }
}
