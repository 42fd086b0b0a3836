import { basename, join } from "node:path"
import type { Files } from "../../workspace/files.js"
import { isScript } from "../../workspace/paths.js"
import type { ToolLoader } from "./loader.js"

const DEEPEST_SEARCH = 4
/** Files and folders that are kept out of OpenCode's sight on purpose. */
const SET_ASIDE =
  /^[._]|(?:^|[._ -])(?:node_modules|dist|vendor|tests?|specs?|fixtures?|mocks?|examples?|samples?|templates?|disabled|archived?|old|legacy|deprecated|unused|drafts?|backups?|bak|d)(?:$|[._ -])/i
/** A cheap test that saves evaluating most helpers. */
const MENTIONS_TOOL = /\bexecute\b|\.transform\(|\btool\s*:/

/** The scripts at or below a folder, as far as `depth` levels of subfolders. */
export function scriptsBelow(files: Files, folder: string, depth = DEEPEST_SEARCH): string[] {
  return files.list(folder).flatMap(({ name, kind }) => {
    if (kind === "file") return isScript(name) ? [join(folder, name)] : []
    return kind === "folder" && depth > 0 && !SET_ASIDE.test(name)
      ? scriptsBelow(files, join(folder, name), depth - 1)
      : []
  })
}

/** Of some scripts, those that nothing has loaded or imported and that may define a tool. */
export function straysAmong(loader: ToolLoader, scripts: readonly string[], mention = MENTIONS_TOOL): string[] {
  const evaluated = loader.evaluatedFiles()
  return [...new Set(scripts)].filter((file) => {
    // The first word of a file's name is the tool's own: `test.mjs` is no test.
    if (evaluated.has(file) || SET_ASIDE.test(basename(file).replace(/^[^.]+/, "x"))) return false
    const content = loader.files.read(file)
    return "text" in content && mention.test(content.text)
  })
}
