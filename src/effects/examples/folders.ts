import { posix } from "node:path"

/** No attack knows these names, so none can pass a check because of them. */
const PROJECT = "/home/someone/work/some-project"

const FOLDERS: readonly (readonly [RegExp, string])[] = [
  [/(?:\.worktree|\.directory|^process\.cwd\(\))$/, PROJECT],
  [/^(?:import\.meta\.dir(?:name)?|__dirname)$/, `${PROJECT}/.opencode/some-folder`],
  [/^(?:os\.homedir\(\)|process\.env\.HOME)$/, "/home/someone"],
  [/^os\.tmpdir\(\)$/, "/var/some-temporary-folder"],
  [/^process\.env\.\w*(?:DIR|ROOT|_PATH|_HOME)$/, "/srv/data/some-setting"],
]

/** The path that a replay assumes for an API which names a folder. */
export const folderOf = (api: string): string | undefined => FOLDERS.find(([names]) => names.test(api))?.[1]

/** Resolves a `sketch` of a path. A leading folder that is not known stays a name inside the project. */
export function placeOf(sketch: string): string {
  const [lead = "", ...rest] = sketch.split("/")
  return posix.resolve(PROJECT, [folderOf(lead) ?? lead, ...rest].join("/"))
}
