import type { Access, Permissions } from "../facts/permissions.js"
import type { Dialect, Layout } from "../facts/project.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Toolset } from "../facts/tool.js"
import type { Files } from "../workspace/files.js"

/** All that differs between major versions of OpenCode. */
export interface OpenCodeVersion {
  readonly dialect: Dialect
  readPermissions(layout: Layout, files: Files): Permissions
  loadTools(layout: Layout, files: Files, permissions: Permissions, settings: AnalysisSettings): Toolset
  access(layout: Layout, permissions: Permissions, toolset: Toolset): Access
}
