import { isInside, relativePath } from "../workspace/paths.js"
import type { PathTest } from "./config.js"

/**
 * Globs read as in `.gitignore`: one with no slash matches at any depth, a folder stands for all that it holds,
 * and a later `!` takes paths back out.
 */
export function globTest(folder: string, globs: readonly string[]): PathTest {
  if (globs.length === 0) return () => false
  const picomatch = require("picomatch") as typeof import("picomatch")
  const tests = globs.map((written) => {
    const anchored = anchor(written)
    return { negated: written.startsWith("!"), matches: picomatch([anchored, `${anchored}/**`], { dot: true }) }
  })
  return (path) => {
    if (!isInside(folder, path)) return false
    const name = relativePath(folder, path)
    return tests.findLast(({ matches }) => matches(name))?.negated === false
  }
}

function anchor(written: string): string {
  const glob = written.replace(/^!/, "").replace(/\/$/, "")
  return glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`
}

/** One spelling for each glob, by which those of two configs can be compared. A leading `!` stays. */
export const absoluteGlobs = (folder: string, globs: readonly string[]): string[] =>
  globs.map((glob) => `${glob.startsWith("!") ? "!" : ""}${folder}/${anchor(glob).replace(/\/\*\*$/, "")}`)
