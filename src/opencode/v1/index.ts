import { createAccess } from "../access.js"
import type { OpenCodeVersion } from "../version.js"
import { dialect } from "./dialect.js"
import { readPermissions } from "./permissions.js"

export const v1: OpenCodeVersion = {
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
