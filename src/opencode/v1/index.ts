import { createAccess } from "../access/index.js"
import type { OpenCodeVersion } from "../version.js"
import { dialect } from "./dialect.js"
import { enforcement } from "./enforcement.js"
import { habits } from "./habits.js"
import { readPermissions } from "./permissions.js"
import { loadTools } from "./tools/index.js"

export const v1: OpenCodeVersion = {
  dialect,
  habits,
  readPermissions,
  loadTools,
  access: (layout, permissions, toolset) => createAccess(enforcement, layout, permissions, toolset),
}
