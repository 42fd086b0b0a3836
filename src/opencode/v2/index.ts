import { createAccess } from "../access.js"
import type { OpenCodeVersion } from "../version.js"
import { dialect } from "./dialect.js"
import { readPermissions } from "../v1/permissions.js"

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
  access: createAccess,
}
