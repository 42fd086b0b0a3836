import type { Access, Permissions } from "../facts/permissions.js"
import type { Dialect, Layout } from "../facts/project.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Toolset } from "../facts/tool.js"
import type { Files } from "../workspace/files.js"
import type { ConfigObject } from "./config/tree.js"
import type { Habits } from "./surfaces/survey.js"

/** The permissions, with the config files that they come from in the order of merging. */
export interface Configuration extends Permissions {
  readonly documents: readonly ConfigObject[]
}

/** All that differs between major versions of OpenCode. */
export interface OpenCodeVersion {
  readonly dialect: Dialect
  readonly habits: Habits
  readPermissions(layout: Layout, files: Files): Configuration
  loadTools(layout: Layout, files: Files, permissions: Permissions, settings: AnalysisSettings): Toolset
  access(layout: Layout, permissions: Permissions, toolset: Toolset): Access
}
