import type { Rule } from "../rule.js"
import { duplicateToolId } from "./duplicate-tool-id.js"
import { hardcodedSecret } from "./hardcoded-secret.js"
import { invalidArgsSchema } from "./invalid-args-schema.js"
import { invalidResult } from "./invalid-result.js"
import { loadFailure } from "./load-failure.js"
import { loadTimeEffect } from "./load-time-effect.js"
import { shadowsBuiltin } from "./shadows-builtin.js"
import { toolNotLoaded } from "./tool-not-loaded.js"

export const definitionRules: Rule[] = [
  shadowsBuiltin,
  duplicateToolId,
  toolNotLoaded,
  loadFailure,
  invalidArgsSchema,
  invalidResult,
  loadTimeEffect,
  hardcodedSecret,
]
