import type { Sink } from "./tool.js"

/** An export of a package, or of a project file given by its absolute path. */
export interface ExportName {
  readonly module: string
  readonly export: string
}

/** The parts of the linter's config that change what the analysis finds. */
export interface AnalysisSettings {
  readonly sanitizers: readonly (ExportName & { readonly sinks: readonly Sink[] })[]
  readonly sinks: readonly (ExportName & { readonly sink: Exclude<Sink, "option">; readonly argument: number })[]
}
