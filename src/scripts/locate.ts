import { dirname, isAbsolute, join, posix } from "node:path"
import type { Part, Text } from "../evaluate/text.js"
import type { Files } from "../workspace/files.js"
import { ancestry } from "../workspace/paths.js"
import { filesEndingIn } from "./search.js"

// Code names a script by a folder that is known only when it runs, such as `context.worktree` or `import.meta.dir`, and
// a constant rest. So the rest is tried under each folder that the first part may stand for, and at last anywhere in
// the project.

/** Where a command is started from. */
export interface Place {
  readonly files: Files
  /** The folder of the OpenCode project. */
  readonly root: string
  /** The working folder. */
  readonly folder: string
  /** The files whose code leads to the command, innermost first. */
  readonly callers: readonly string[]
}

/** The project's files that a path may name. Where there is none and there should be, `missing` is the path. */
export interface Located {
  readonly found: readonly string[]
  readonly missing?: string
}

const ELSEWHERE: Located = { found: [] }
const MOST_MATCHES = 16

const BESIDE_CODE = /^(?:import\.meta|__dirname|__filename)|__file__/
const PROJECT_FOLDER = /^opencode:.*(?:worktree|directory)|cwd\(\)|\.PWD$/
const USER_FOLDER = /homedir|tmpdir|mkdtemp|\.(?:HOME|USERPROFILE|TMPDIR|TEMP|XDG_\w+)$/
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv|site-packages)\//
const MARKS_PROJECT = [".opencode", "opencode.json", "opencode.jsonc", ".git"]

/** A folder and those above it, as far as the repository goes. */
export const foldersFrom = (files: Files, folder: string): string[] =>
  ancestry(folder).filter((each) => files.kind(each) === "folder")

/** The folder of the project that a tool, a plugin or a command belongs to. */
export function projectOf(files: Files, file: string): string {
  const folders = foldersFrom(files, dirname(file)).filter((folder) => !/[\\/]\.opencode(?:[\\/]|$)/.test(folder))
  const holds = (names: readonly string[]): string | undefined =>
    folders.find((folder) => names.some((name) => files.kind(join(folder, name))))
  return holds(MARKS_PROJECT) ?? holds(["package.json"]) ?? dirname(file)
}

/** The folders that a relative path may start in, the likeliest first. */
export const workingFolders = ({ files, folder, root }: Place): string[] => [
  ...new Set([folder, ...foldersFrom(files, root)]),
]

function foldersFor(place: Place, origin: string): string[] {
  if (!BESIDE_CODE.test(origin)) return workingFolders(place)
  const own = place.callers.map((file) => dirname(place.files.realPath(file)))
  return [...new Set([...own, ...own.flatMap((folder) => foldersFrom(place.files, folder))])]
}

interface Path {
  /** What the folder came from. It is empty for a relative path, and `?` where it is not known. */
  readonly origin: string
  readonly rest: string
}

function pathOf(text: Text): Path | undefined {
  const last = text.at(-1)
  const head = last?.kind === "literal" ? text.slice(0, -1) : text
  const rest = last?.kind === "literal" ? last.text.replaceAll("\\", "/") : "/"
  const [first] = head
  if (!first) return rest.startsWith("~") || rest.includes("://") ? undefined : { origin: "", rest }
  const origin = first.kind === "opaque" ? (first.api ?? "?") : "?"
  if (!rest.includes("/") || USER_FOLDER.test(origin)) return undefined
  return { origin: head.length === 1 ? origin : "?", rest: `.${rest.slice(rest.indexOf("/"))}` }
}

function candidates(place: Place, { origin, rest }: Path): string[] {
  return isAbsolute(rest) ? [join(rest)] : foldersFor(place, origin).map((folder) => join(folder, rest))
}

/** The working folder after a change to `text`. One that cannot be found leaves it as it was. */
export function movedTo(place: Place, text: Text): Place {
  const path = pathOf(text)
  const folder = path && candidates(place, path).find((each) => place.files.kind(each) === "folder")
  return folder ? { ...place, folder } : place
}

/** The files of one folder that the model picks among, as in `scripts/${name}.py`. */
function locateChoices(place: Place, text: Text, at: number): Located {
  const before = text[at - 1]
  const cut = before?.kind === "literal" ? before.text.lastIndexOf("/") + 1 : 0
  if (before?.kind !== "literal" || !cut) return ELSEWHERE
  const path = pathOf([...text.slice(0, at - 1), { kind: "literal", text: before.text.slice(0, cut) }])
  const folder = path && candidates(place, path).find((each) => place.files.kind(each) === "folder")
  const name: Part[] = [{ kind: "literal", text: before.text.slice(cut) }, ...text.slice(at)]
  const escaped = (constant: string): string => constant.replace(/\W/g, "\\$&")
  const patternOf = (part: Part): string => {
    if (part.kind === "literal") return escaped(part.text)
    return part.kind === "model" && part.limits.oneOf ? `(?:${part.limits.oneOf.map(escaped).join("|")})` : ".*"
  }
  const pattern = new RegExp(`^${name.map(patternOf).join("")}$`)
  const entries = folder ? place.files.list(folder) : []
  const names = entries.filter((entry) => entry.kind === "file" && pattern.test(entry.name))
  return { found: names.map((entry) => join(folder ?? "", entry.name)) }
}

/** `spellings` gives the files that an interpreter tries for one path, as Node adds `.js`. */
export function locate(place: Place, text: Text, spellings = (path: string): string[] => [path]): Located {
  const { files, root } = place
  const choice = text.findIndex(({ kind }) => kind === "model")
  const isInName = choice >= 0 && !text.slice(choice).some((part) => part.kind === "literal" && part.text.includes("/"))
  if (isInName) return locateChoices(place, text, choice)
  const path = text.at(-1)?.kind === "literal" ? pathOf(text) : undefined
  if (!path || INSTALLED.test(path.rest)) return ELSEWHERE
  const tried = candidates(place, path)
  const file = tried.flatMap(spellings).find((each) => files.kind(each) === "file")
  if (file) return { found: [file] }
  if (isAbsolute(path.rest)) return ELSEWHERE
  const ending = posix.normalize(path.rest).replace(/^(?:\.\.\/)+/, "")
  const found = filesEndingIn(files, root, ending).slice(0, MOST_MATCHES)
  const isOwn = path.origin === "" || BESIDE_CODE.test(path.origin) || PROJECT_FOLDER.test(path.origin)
  return { found, missing: !found.length && isOwn ? ending : undefined }
}
