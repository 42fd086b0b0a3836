import { isUtf8 } from "node:buffer"
import { readdirSync, type Dirent } from "node:fs"
import { basename, join, sep } from "node:path"
import { remember } from "../util/remember.js"
import { CONTENT_FOLDERS } from "./config-folder.js"
import { causeOf } from "./errors.js"
import { fileSystem, type Listed, NOT_UTF_8, UNDECODED } from "./file-system.js"
import { gitignoreIn, gitignoresAbove, isGitignored, type Gitignore } from "./gitignore.js"
import { ancestry, isInside } from "./paths.js"

/** What makes a folder a project. OpenCode ignores the dotted files, which is worth telling their author. */
export const MARKERS = [".opencode", "opencode.json", "opencode.jsonc", ".opencode.json", ".opencode.jsonc"]
/** A plugin package and a config folder need no marker, but have one of these. */
export const OTHER_SIGNS = ["package.json", ...CONTENT_FOLDERS]
/** OpenCode adds one of these to the prompt when the model reads a file in its folder or below. */
export const INSTRUCTION_NAMES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]
/** The folders of skills that OpenCode shares with other clients. */
export const SHARED_SKILLS = [".claude/skills", ".agents/skills"]
const NEVER_SEARCHED = new Set([".git", "node_modules", ".opencode"])

const isSearched = (entry: Listed<string | Buffer>): boolean =>
  entry.isDirectory() && !NEVER_SEARCHED.has(entry.name.toString())

const isCommittedModules = (folder: string, entry: Listed<string | Buffer>): boolean =>
  entry.name.toString() === "node_modules" &&
  entry.isDirectory() &&
  fileSystem().isVersioned(join(folder, "node_modules"))

/** Walks folders for projects. Links to folders are not followed, so the search ends and stays in the repository. */
export class ProjectSearch {
  /** The folders that may hold a project and could not be searched, each with a clause that says why. */
  readonly unsearched = new Map<string, string>()
  private readonly searched: string[] = []
  private readonly instructionFolders = new Set<string>()

  /** `isUnmarkedRoot` tells whether a folder without any of the markers is a project all the same. */
  constructor(
    private readonly isUnmarkedRoot: (folder: string) => boolean,
    private readonly ignores?: (folder: string) => boolean,
  ) {}

  /** The roots of the projects at or below a folder. That folder is searched even if git ignores it. */
  rootsIn(folder: string, gitRoot = folder): string[] {
    this.searched.push(folder)
    const inherited = gitignoresAbove(folder, gitRoot)
    return this.walk(folder, isGitignored(folder, inherited) ? [] : inherited)
  }

  /** For each root, the subfolders that have an instruction file and lie in no nearer project. */
  instructionFoldersOf(
    roots: readonly string[],
    gitRootOf: (root: string) => string | undefined,
  ): Map<string, string[]> {
    // A project that was found from one of its files has not been walked yet.
    const rest = new ProjectSearch(this.isUnmarkedRoot, this.ignores)
    const unwalked = roots.filter((root) => !this.searched.some((folder) => isInside(folder, root)))
    const owners = new Set([...roots, ...unwalked.flatMap((root) => rest.rootsIn(root, gitRootOf(root)))])
    const found = new Map<string, string[]>()
    for (const folder of new Set([...this.instructionFolders, ...rest.instructionFolders])) {
      const owner = ancestry(folder).find((above) => owners.has(above))
      if (owner && owner !== folder) remember(found, owner, () => []).push(folder)
    }
    return found
  }

  private walk(folder: string, inherited: readonly Gitignore[]): string[] {
    if (basename(folder) === ".opencode") return []
    const entries = this.list(folder)
    const has = (name: string): boolean => entries.some((entry) => entry.name.toString() === name)
    if (INSTRUCTION_NAMES.some(has)) this.instructionFolders.add(folder)
    const gitignores = [...(has(".git") ? [] : inherited), ...(has(".gitignore") ? gitignoreIn(folder) : [])]
    const nested = entries
      .filter((entry) => isSearched(entry) || isCommittedModules(folder, entry))
      .flatMap(({ name }) => {
        const child = join(folder, name.toString())
        if (isGitignored(child, gitignores) || this.ignores?.(child)) return []
        if (typeof name === "string" || isUtf8(name)) return this.walk(child, gitignores)
        if (mayHoldProject(joinBytes(folder, name))) this.unsearched.set(child, NOT_UTF_8)
        return []
      })
    const isRoot = MARKERS.some(has) || (OTHER_SIGNS.some(has) && this.isUnmarkedRoot(folder))
    return isRoot ? [folder, ...nested] : nested
  }

  /** With names as bytes where text would spoil one. */
  private list(folder: string): Listed<string | Buffer>[] {
    try {
      const entries = fileSystem().list(folder)
      return entries.some(({ name }) => name.includes(UNDECODED)) ? fileSystem().listAsBytes(folder) : entries
    } catch (error) {
      this.unsearched.set(folder, `it cannot be read (${causeOf(error)})`)
      return []
    }
  }
}

/** A project below such a name cannot be linted, but a folder without one is no reason to fail. */
function mayHoldProject(folder: Buffer): boolean {
  try {
    return listAsBytes(folder).some(
      (entry) =>
        MARKERS.includes(entry.name.toString()) || (isSearched(entry) && mayHoldProject(joinBytes(folder, entry.name))),
    )
  } catch {
    return true
  }
}

const listAsBytes = (folder: Buffer): Dirent<Buffer>[] =>
  readdirSync(folder, { withFileTypes: true, encoding: "buffer" })

const joinBytes = (folder: string | Buffer, name: Buffer): Buffer =>
  Buffer.concat([Buffer.from(folder), Buffer.from(sep), name])
