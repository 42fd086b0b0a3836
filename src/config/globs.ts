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
    const glob = written.replace(/^!/, "").replace(/\/$/, "")
    const anchored = glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`
    return { negated: written.startsWith("!"), matches: picomatch([anchored, `${anchored}/**`], { dot: true }) }
  })
  return (path) => {
    if (!isInside(folder, path)) return false
    const name = relativePath(folder, path)
    return tests.findLast(({ matches }) => matches(name))?.negated === false
  }
}
