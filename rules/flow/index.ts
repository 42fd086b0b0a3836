import type { Rule } from "../rule.js"
import { codeInjection } from "./code-injection.js"
import { optionInjection } from "./option-injection.js"
import { pathTraversal } from "./path-traversal.js"
import { shellInjection } from "./shell-injection.js"
import { sqlInjection } from "./sql-injection.js"
import { sqlWithoutSelectGuard } from "./sql-without-select-guard.js"
import { unrestrictedUrl } from "./unrestricted-url.js"
import { unvalidatedArgs } from "./unvalidated-args.js"
import { urlPathTraversal } from "./url-path-traversal.js"
import { weakGuard } from "./weak-guard.js"

export const flowRules: Rule[] = [
  shellInjection,
  optionInjection,
  sqlWithoutSelectGuard,
  sqlInjection,
  pathTraversal,
  unrestrictedUrl,
  urlPathTraversal,
  codeInjection,
  weakGuard,
  unvalidatedArgs,
]
