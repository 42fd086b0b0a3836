import { resolve } from "node:path"
import type { Config, VersionSetting } from "../config/config.js"
import { configLookup, type ConfigLookup } from "../config/load.js"
import type { Layout, Project } from "../facts/project.js"
import { analyseProject, chooseVersion } from "../opencode/index.js"
import { filesOf, findProjectAt, findProjects } from "../workspace/discovery.js"
import type { DiskFiles } from "../workspace/disk.js"
import { UsageError } from "../workspace/errors.js"
import { Locator } from "./locator.js"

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
  /** Unsaved texts by path, read in place of the files on disk. */
  readonly texts?: ReadonlyMap<string, string>
}

/** One project, read once for each version of OpenCode that was asked for. */
export interface Analysis {
  readonly layout: Layout
  readonly config: Config
  readonly files: DiskFiles
  readonly locator: Locator
  /** Oldest version first. */
  readonly versions: readonly [Project, ...Project[]]
  /** Why the version was chosen, as a clause after "because". Set for `auto`. */
  readonly reason?: string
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
    if (!layout) throw new UsageError(`No OpenCode files found at or above ${path}.`)
    return layout
  }

  analyse(layout: Layout): Analysis {
    const config = this.configFor(layout.root)
    const files = filesOf(layout, this.overlay)
    const setting = this.options.opencode ?? config.opencode
    const under = (major: 1 | 2): Project => analyseProject(layout, files, major, config)
    const shared = { layout, config, files, locator: new Locator(files, this.cwd) }
    if (setting === "both") return { ...shared, versions: [under(1), under(2)] }
    if (setting !== "auto") return { ...shared, versions: [under(setting)] }
    const { major, reason } = chooseVersion(layout, files)
    return { ...shared, versions: [under(major)], reason }
  }
}
