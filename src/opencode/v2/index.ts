import { createAccess } from "../access/index.js"
import type { OpenCodeVersion } from "../version.js"
import { dialect } from "./dialect.js"
import { enforcement } from "./enforcement.js"
import { readPermissions } from "./permissions.js"

export const v2: OpenCodeVersion = {
  dialect,
  readPermissions,
  loadTools: () => ({
    tools: [],
    hooks: [],
    skippedIds: [],
    skipped: [],
    duplicates: [],
    loadFailures: [],
    loadEffects: [],
    incomplete: false,
    literals: [],
    gaps: [],
  }),
  access: (layout, permissions, toolset) => createAccess(enforcement, layout, permissions, toolset),
}
