import { basename, dirname, join } from "node:path"
import type { Report, Rule } from "../../rules/rule.js"
import type { Project } from "../facts/project.js"
import { configFoldersOf } from "../opencode/places.js"
import { PLUGIN_FOLDERS, TOOL_FOLDERS } from "../opencode/tools/folders.js"
import { remember } from "../util/remember.js"
import { isInside, relativePath } from "../workspace/paths.js"
import { INSTRUCTION_NAMES } from "../workspace/search.js"
import type { Analysis } from "./workspace.js"

type Subject = Pick<Report, "tools" | "sink" | "level">

/** These speak of a file's text, and not of what a tool does with it. */
const ABOUT_THE_TEXT = new Set(["hardcoded-secret", "invalid-suppression"])

/**
 * Says how far `ignore` and `overrides` reach. They name files, but a tool can take its code from any file, so one
 * line that re-exports from an ignored folder would otherwise hide all of its flaws.
 */
export class Exemptions {
  private readonly importers = new Map<string, string[]>()

  constructor(
    private readonly project: Project,
    private readonly analysis: Analysis,
  ) {
    for (const [entry, files] of project.toolset.entries) {
      for (const file of files) remember(this.importers, file, () => []).push(entry)
    }
  }

  /** The file whose settings hold, beside its own, for a report in `file`. Undefined where there is no such file. */
  answerableFor(file: string, rule: Pick<Rule, "id">, report: Subject): string | undefined {
    const { config, history } = this.analysis
    const isIgnored = config.ignores(file)
    if (ABOUT_THE_TEXT.has(rule.id) || !(isIgnored || (history && this.hasSettings(file)))) return undefined
    const isCode = report.sink !== undefined || this.importers.has(file) || this.project.toolset.files.includes(file)
    if (!isCode) return this.placeOfNewlyNamed(file)
    // The advice for a file that cannot be read is to review it and then ignore it, which holds until it changes.
    const isUnread = rule.id === "unanalyzed" || (rule.id === "load-failure" && report.level !== undefined)
    const entries = this.entriesOf(file, report, isUnread)
    const isAccepted = !isIgnored || (isUnread && !history?.isChanged(file))
    const owners = isAccepted ? entries.filter((entry) => this.isNewlyUsed(file, entry)) : entries
    return owners.map((entry) => this.placeOf(entry)).find((place) => !config.ignores(place))
  }

  /** The files that OpenCode itself loads, and through which it gets to the report's file. */
  private entriesOf(file: string, { tools = [], sink }: Subject, isUnread: boolean): readonly string[] {
    const importers = this.importers.get(file)
    // A file that no entry imports while it loads is either reached by a call, or a stray that shares a tool's id.
    if (!importers && sink === undefined && !isUnread) return []
    const own = this.project.toolset.tools.filter(({ id }) => tools.includes(id)).map((tool) => tool.file)
    const reaching = own.filter((entry) => sink !== undefined || (importers?.includes(entry) ?? true))
    return reaching.length > 0 ? reaching : (importers ?? (sink === undefined ? [] : [file]))
  }

  /**
   * A setting can name a file anywhere, as in `"instructions": ["vendor/a.md"]`. One that a change has switched on counts
   * as lying in `.opencode`. OpenCode finds the files in hidden folders such as `.claude` by itself, so those stay exempt.
   */
  private placeOfNewlyNamed(file: string): string | undefined {
    const { layout, surfaces } = this.project
    const { config, history } = this.analysis
    const isFoundUnnamed =
      configFoldersOf(layout).some((folder) => isInside(folder, file)) ||
      layout.folders.some((folder) => dirname(file) === folder || /^\.\w/.test(relativePath(folder, file))) ||
      INSTRUCTION_NAMES.includes(basename(file))
    if (!history || isFoundUnnamed || !surfaces.files.includes(file) || history.wasUsed(file)) return undefined
    const place = join(layout.root, ".opencode", basename(file))
    return config.ignores(place) ? undefined : place
  }

  private hasSettings(file: string): boolean {
    return this.analysis.config.overrides.some(({ matches }) => matches(file))
  }

  /** Whether the change, and not the base, has led an entry to the file. */
  private isNewlyUsed(file: string, entry: string): boolean {
    const { history } = this.analysis
    return history !== undefined && !(history.wasUsed(file) && history.wasUsed(entry))
  }

  /** A plugin or a server may lie anywhere. One that a change has switched on counts as lying with the others. */
  private placeOf(entry: string): string {
    const { layout } = this.project
    const folder = dirname(entry)
    const isInPlace =
      [...TOOL_FOLDERS, ...PLUGIN_FOLDERS].includes(basename(folder)) &&
      configFoldersOf(layout).includes(dirname(folder))
    if (isInPlace || (this.analysis.history?.wasUsed(entry) ?? true)) return entry
    return join(layout.root, ".opencode", "plugins", basename(entry))
  }
}
