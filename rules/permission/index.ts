import type { Rule } from "../rule.js"
import { ineffectivePermission } from "./ineffective-permission.js"
import { invalidConfig } from "./invalid-config.js"
import { overriddenPermission } from "./overridden-permission.js"
import { permissionBypass } from "./permission-bypass.js"
import { policyViolation } from "./policy-violation.js"
import { selfModification } from "./self-modification.js"
import { ungatedTool } from "./ungated-tool.js"
import { unknownPermission } from "./unknown-permission.js"
import { unmatchablePattern } from "./unmatchable-pattern.js"
import { weakenedDefault } from "./weakened-default.js"

export const permissionRules: Rule[] = [
  invalidConfig,
  unknownPermission,
  overriddenPermission,
  unmatchablePattern,
  ineffectivePermission,
  permissionBypass,
  weakenedDefault,
  ungatedTool,
  selfModification,
  policyViolation,
]
