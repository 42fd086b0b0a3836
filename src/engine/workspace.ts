import { resolve } from "node:path"
import type { Config, VersionSetting } from "../config/config.js"
import { configLookup, type ConfigLookup } from "../config/load.js"
import type { Layout, Project } from "../facts/project.js"
import { startOf, type Gap } from "../facts/source.js"
import { Fixer } from "../fixes/fixer.js"
import { analyseProject, chooseVersion, withConfigFrom } from "../opencode/index.js"
import { exists, filesOf, findProjectAt, findProjects, pluginEntriesOf } from "../workspace/discovery.js"
import type { DiskFiles } from "../workspace/disk.js"
import { UsageError } from "../workspace/errors.js"
import { withMounted } from "../workspace/file-system.js"
import { pathInWords } from "../workspace/paths.js"
import type { BaseCommit } from "./base-commit.js"
import { Locator } from "./locator.js"
import { knownSecretsMask, maskApparentSecrets, type Mask } from "./mask.js"
import { trustedSanitizers } from "./trusted-sanitizers.js"
import type { AnalysisSettings } from "../facts/settings.js"

/** What every command needs in order to find and read projects. */
export interface WorkspaceOptions {
  /** What paths are relative to, in the options and in the result. The process's by default. */
  readonly cwd?: string
  /** The linter's config file. With one, no other is searched for. */
  readonly config?: string
  /** The major version of OpenCode to assume. The config's by default, else `auto`. */
  readonly opencode?: VersionSetting
  /** Add the user's own OpenCode config. */
  readonly global?: boolean
  /** Whether suppression comments count. They do by default. */
  readonly inlineConfig?: boolean
  /** Unsaved texts by path, read in place of the files on disk. */
  readonly texts?: ReadonlyMap<string, string>
  /** Set by the linter itself, from the option `base`. */
  readonly baseCommit?: BaseCommit
  /** Called with its absolute path before a tool file or a plugin is loaded, and before each of its tools is analysed. */
  readonly onFile?: (file: string) => void
}

/** One project, read once for each version of OpenCode that was asked for. */
export interface Analysis {
  readonly layout: Layout
  readonly config: Config
  readonly files: DiskFiles
  readonly locator: Locator
  readonly fixer: Fixer
  /** Oldest version first. */
  readonly versions: readonly [Project, ...Project[]]
  /** Why the version was chosen, as a clause after "because". Set for `auto`. */
  readonly reason?: string
  readonly inlineConfig: boolean
  /** For every text from the project that is shown. */
  readonly mask: Mask
  /** Set where there is a base commit. */
  readonly history?: History
}

/** What a change has done to a project's files. */
export interface History {
  isChanged(file: string): boolean
  /** Whether the project had and used the file at the base. */
  wasUsed(file: string): boolean
  /** The project as the base's version of OpenCode would load it, where the change makes `auto` choose the other. */
  readonly former?: Project
}

export class Workspace {
  readonly cwd: string
  readonly configFor: ConfigLookup
  private readonly overlay: ReadonlyMap<string, string>

  constructor(private readonly options: WorkspaceOptions) {
    this.cwd = resolve(options.cwd ?? ".")
    this.configFor = this.configLookup()
    this.overlay = new Map(Array.from(options.texts ?? [], ([path, text]) => [resolve(this.cwd, path), text]))
  }

  /** Every project at or below the paths that the config does not ignore. */
  projects(paths: readonly string[]): Layout[] {
    const ignores = (folder: string): boolean => this.configFor(resolve(folder, "..")).prunes(folder)
    const layouts = findProjects(paths, { cwd: this.cwd, global: this.options.global, ignores })
    return layouts.filter(({ root }) => !this.configFor(root).ignores(root))
  }

  /** The one project that OpenCode would load if it were started at `path`. */
  projectAt(path: string): Layout {
    const layout = findProjectAt(path, { cwd: this.cwd, global: this.options.global })
    if (!layout) throw new UsageError(`No OpenCode files found at or above ${pathInWords(path)}.`)
    return layout
  }

  analyse(layout: Layout): Analysis {
    const config = this.configFor(layout.root)
    const files = filesOf(layout, this.overlay)
    const { baseCommit: base, onFile, opencode = config.opencode } = this.options
    const sanitizers = base ? trustedSanitizers(config.sanitizers, layout, base) : config.sanitizers
    const settings = { sanitizers, sinks: config.sinks, onFile }
    const { versions, reason } = readVersions(layout, files, settings, opencode, base)
    const major = opencode === "auto" ? base?.within(() => chooseVersion(layout, filesOf(layout)).major) : undefined
    const isSwitched = major !== undefined && major !== versions[0].opencode.major
    const former = isSwitched ? analyseProject(layout, files, major, settings) : undefined
    const maskKnown = knownSecretsMask(former ? [...versions, former] : versions)
    return {
      layout,
      config,
      files,
      locator: new Locator(files, this.cwd),
      fixer: new Fixer(files),
      versions,
      reason,
      inlineConfig: this.options.inlineConfig ?? true,
      mask: (text) => maskApparentSecrets(maskKnown(text)),
      history: base && { ...historyOf(base, layout, config, opencode), former },
    }
  }

  /**
   * Runs an action that reads the linter's own config or baseline, which come from the base commit if there is one.
   * Without one, a file that the user has named is read from the disk if it is not among the staged files.
   */
  readSettings<Result>(action: () => Result, named?: string): Result {
    if (this.options.baseCommit) return this.options.baseCommit.within(action)
    return named === undefined || exists(resolve(this.cwd, named)) ? action() : withMounted(undefined, action)
  }

  private configLookup(): ConfigLookup {
    const { config: named, baseCommit: base } = this.options
    if (named !== undefined && base?.within(() => !exists(resolve(this.cwd, named)))) {
      throw new UsageError(`The base commit has no such config: ${named}. Merge the config before you name it.`)
    }
    const lookup = this.readSettings(() => configLookup(this.cwd, named), named)
    return (folder) => this.readSettings(() => lookup(folder))
  }

  /** The same analysis after edits of its config files. The code is not analysed again. */
  withConfig(analysis: Analysis, texts: ReadonlyMap<string, string>): Analysis {
    const files = filesOf(analysis.layout, new Map([...this.overlay, ...texts]))
    // The scripts are opened too, as their suppression comments still count.
    for (const [file] of analysis.files.opened()) files.read(file)
    const [oldest, ...newer] = analysis.versions
    const reread = (project: Project): Project => withConfigFrom(files, project)
    const versions = [reread(oldest), ...newer.map(reread)] as const
    return { ...analysis, files, versions, locator: new Locator(files, this.cwd), fixer: new Fixer(files) }
  }
}

function readVersions(
  layout: Layout,
  files: DiskFiles,
  settings: AnalysisSettings,
  setting: VersionSetting,
  base?: BaseCommit,
): Pick<Analysis, "versions" | "reason"> {
  const under = (major: 1 | 2): Project => {
    const project = analyseProject(layout, files, major, settings)
    return withGaps(project, [
      ...unlistedFolders(files),
      ...(base?.unreadChanges(project, files, files.lookedAt()) ?? []),
    ])
  }
  if (setting === "both") return { versions: [under(1), under(2)] }
  if (setting !== "auto") return { versions: [under(setting)] }
  const { major, reason } = chooseVersion(layout, files)
  return { versions: [under(major)], reason }
}

/** The project is read at the base only if a question needs it, which few do. */
function historyOf(base: BaseCommit, layout: Layout, config: Config, setting: VersionSetting): History {
  let used: ReadonlySet<string> | undefined
  const filesUsed = (): Set<string> => {
    const files = filesOf(layout)
    // The layout is the change's, and a plugin package may have had another entry.
    const pluginEntries = layout.pluginEntries.length > 0 ? pluginEntriesOf(layout.root) : []
    const { versions } = readVersions({ ...layout, pluginEntries }, files, config, setting)
    const named = versions.flatMap(({ toolset, surfaces }) => [...toolset.files, ...surfaces.files])
    return new Set([...named, ...Array.from(files.opened(), ([file]) => file)].filter((file) => files.kind(file)))
  }
  return { isChanged: base.isChanged, wasUsed: (file) => (used ??= base.within(filesUsed)).has(file) }
}

/** A folder that cannot be listed looks empty to the loaders, and must not pass for that. */
function unlistedFolders({ unlisted }: DiskFiles): Gap[] {
  return Array.from(unlisted, ([folder, problem]) => {
    return { span: startOf(folder), extent: "file", message: `This folder was not analysed: ${problem}.` }
  })
}

function withGaps(project: Project, gaps: readonly Gap[]): Project {
  if (gaps.length === 0) return project
  return { ...project, toolset: { ...project.toolset, incomplete: true, gaps: [...project.toolset.gaps, ...gaps] } }
}
