import { resolve } from "node:path"
import type { Config, VersionSetting } from "../config/config.js"
import { configLookup, type ConfigLookup } from "../config/load.js"
import type { Layout, Project } from "../facts/project.js"
import { startOf, type Gap } from "../facts/source.js"
import { Fixer } from "../fixes/fixer.js"
import { analyseProject, chooseVersion, withConfigFrom } from "../opencode/index.js"
import { filesOf, findProjectAt, findProjects } from "../workspace/discovery.js"
import type { DiskFiles } from "../workspace/disk.js"
import { UsageError } from "../workspace/errors.js"
import { pathInWords } from "../workspace/paths.js"
import { Locator } from "./locator.js"
import { knownSecretsMask, maskApparentSecrets, type Mask } from "./mask.js"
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
}

export class Workspace {
  readonly cwd: string
  readonly configFor: ConfigLookup
  private readonly overlay: ReadonlyMap<string, string>

  constructor(private readonly options: WorkspaceOptions) {
    this.cwd = resolve(options.cwd ?? ".")
    this.configFor = configLookup(this.cwd, options.config)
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
    const settings = { sanitizers: config.sanitizers, sinks: config.sinks, onFile: this.options.onFile }
    const { versions, reason } = readVersions(layout, files, settings, this.options.opencode ?? config.opencode)
    const maskKnown = knownSecretsMask(versions)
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
    }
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
): Pick<Analysis, "versions" | "reason"> {
  const under = (major: 1 | 2): Project => withUnlistedFolders(analyseProject(layout, files, major, settings), files)
  if (setting === "both") return { versions: [under(1), under(2)] }
  if (setting !== "auto") return { versions: [under(setting)] }
  const { major, reason } = chooseVersion(layout, files)
  return { versions: [under(major)], reason }
}

/** A folder that cannot be listed looks empty to the loaders, and must not pass for that. */
function withUnlistedFolders(project: Project, { unlisted }: DiskFiles): Project {
  if (unlisted.size === 0) return project
  const gaps = Array.from(unlisted, ([folder, problem]): Gap => {
    return { span: startOf(folder), extent: "file", message: `This folder was not analysed: ${problem}.` }
  })
  return { ...project, toolset: { ...project.toolset, incomplete: true, gaps: [...project.toolset.gaps, ...gaps] } }
}
