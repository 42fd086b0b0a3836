import type { Rule as ESLintRule } from "eslint"
import { existsSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { CONFIG_PLACES } from "../config/load.js"
import { baselineOf } from "../engine/baselines.js"
import { lintProjects } from "../engine/lint.js"
import type { Finding, Location } from "../engine/result.js"
import { Workspace, type Analysis, type WorkspaceOptions } from "../engine/workspace.js"
import type { Layout } from "../facts/project.js"
import { remember } from "../util/remember.js"
import { findProjectAt, topOf } from "../workspace/discovery.js"
import { causeOf } from "../workspace/errors.js"
import { ancestry, relativePath } from "../workspace/paths.js"
import { withoutLeakingFixes } from "./leaks.js"

/** A search for nested projects walks the whole tree, so its answer is kept through a burst of typing. */
const SEARCH_LIFETIME_MS = 30_000
const OPENCODE_FILE = /[\\/](\.opencode[\\/]|\.?opencode\.jsonc?$)/

/** As much of a finding as ESLint can show. */
export type Problem = Pick<Finding, keyof Location | "rule" | "severity" | "message" | "fix" | "example">

/** The file that ESLint is linting, as the editor has it. */
interface OpenFile {
  readonly file: string
  readonly text: string
}

/** One analysis of one project, and what it rests on. */
interface Snapshot {
  readonly findings: readonly Finding[]
  readonly texts: ReadonlyMap<string, string>
  readonly stamps: ReadonlyMap<string, string>
}

/** ESLint asks rule by rule and file by file. This analyses a project once, and again only when it has changed. */
export class FindingCache {
  /** The findings in the file that was asked about last. */
  latest: readonly Problem[] = []
  private readonly answers = new WeakMap<object, readonly Problem[]>()
  private readonly snapshots = new Map<string, Snapshot>()
  private readonly searches = new Map<string, { layouts: Layout[]; until: number }>()

  findingsIn({ sourceCode, filename, cwd }: ESLintRule.RuleContext): readonly Problem[] {
    this.latest =
      this.answers.get(sourceCode) ?? this.lint({ file: resolve(cwd, filename), text: sourceCode.text }, cwd)
    this.answers.set(sourceCode, this.latest)
    return this.latest
  }

  private lint(buffer: OpenFile, cwd: string): Problem[] {
    const name = relativePath(cwd, buffer.file)
    // A finding that several projects inherit is given once, as the outermost has it.
    const findings = new Map<string, Problem>()
    try {
      for (const layout of this.projectsOf(buffer.file, cwd)) {
        for (const finding of this.snapshot(layout, buffer, cwd).findings) {
          const { file, fingerprint, line, column } = finding
          if (file === name) remember(findings, `${fingerprint}:${line}:${column}`, () => finding)
        }
      }
    } catch (error) {
      // A throw would end ESLint's whole run with a stack trace.
      return OPENCODE_FILE.test(buffer.file) ? [failureIn(name, error)] : []
    }
    return [...findings.values()]
  }

  /** The project that holds the file, and those below it, which inherit from it. */
  private projectsOf(file: string, cwd: string): Layout[] {
    const owner = findProjectAt(ancestry(dirname(file)).find(existsSync) ?? cwd, { cwd })
    if (!owner) return []
    if ((this.searches.get(owner.root)?.until ?? 0) < Date.now()) this.searches.delete(owner.root)
    const { layouts } = remember(this.searches, owner.root, () => ({
      layouts: new Workspace({ cwd }).projects([owner.root]),
      until: Date.now() + SEARCH_LIFETIME_MS,
    }))
    return layouts.filter(({ root }) => existsSync(root))
  }

  /** The project as it is on disk, unless it reads the buffer's file and finds another text there. */
  private snapshot(layout: Layout, { file, text }: OpenFile, cwd: string): Snapshot {
    const saved = this.keptOrNew(`saved\0${cwd}\0${layout.root}`, () => true, layout, { cwd })
    const textOnDisk = saved.texts.get(file)
    if (textOnDisk === text || (textOnDisk === undefined && existsSync(file))) return saved
    const key = `unsaved\0${cwd}\0${layout.root}`
    return this.keptOrNew(key, ({ texts }) => texts.get(file) === text, layout, { cwd, texts: new Map([[file, text]]) })
  }

  private keptOrNew(
    key: string,
    fits: (kept: Snapshot) => boolean,
    layout: Layout,
    options: WorkspaceOptions,
  ): Snapshot {
    const kept = this.snapshots.get(key)
    const isFresh = kept && fits(kept) && [...kept.stamps].every(([path, stamp]) => stampOf(path) === stamp)
    if (!isFresh) this.snapshots.delete(key)
    return remember(this.snapshots, key, () => takeSnapshot(layout, options))
  }
}

class WatchedWorkspace extends Workspace {
  analysis?: Analysis

  override analyse(layout: Layout): Analysis {
    return (this.analysis = super.analyse(layout))
  }
}

function takeSnapshot(layout: Layout, options: WorkspaceOptions): Snapshot {
  const workspace = new WatchedWorkspace(options)
  const { findings, failures } = lintProjects(workspace, [layout], options)
  const { analysis } = workspace
  if (!analysis || failures.length > 0) throw new Error(failures.map(({ message }) => message).join("\n"))
  const configs = layout.folders.flatMap((folder) => CONFIG_PLACES.map((place) => join(folder, place)))
  // A search upwards passes folders such as the home folder. They change all the time, and their entries are never listed.
  const above = new Set(ancestry(topOf(layout)).slice(1))
  const paths = [
    ...[...analysis.files.lookedAt()].filter((path) => !above.has(path)),
    ...configs,
    ...analysis.config.sources,
    baselineOf(workspace, layout).file,
  ]
  return {
    findings: withoutLeakingFixes(findings, analysis, workspace.cwd),
    texts: new Map(analysis.files.opened()),
    stamps: new Map(paths.map((path) => [path, stampOf(path)])),
  }
}

function failureIn(file: string, error: unknown): Problem {
  const message = `opencode-lint could not run. ${causeOf(error).replace(/\s*\n\s*/g, " ")}`
  return { rule: "unanalyzed", severity: "error", message, file, line: 1, column: 1, endLine: 1, endColumn: 1 }
}

/** Changes when a file is written, made or removed, and when a folder gains or loses an entry. */
function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "missing"
  } catch {
    return "unreadable"
  }
}
