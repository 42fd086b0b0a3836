import type { Sink } from "./tool.js"

/** An export of a package, or of a project file given by its absolute path. */
export interface ExportName {
  readonly module: string
  readonly export: string
}

/** What the analysis takes from the linter's config and from its caller. */
export interface AnalysisSettings {
  readonly sanitizers: readonly (ExportName & { readonly sinks: readonly Sink[] })[]
  readonly sinks: readonly (ExportName & { readonly sink: Exclude<Sink, "option">; readonly argument: number })[]
  /** Is told of each entry file that is about to be loaded, or whose tool is about to be run. */
  readonly onFile?: (file: string) => void
}
