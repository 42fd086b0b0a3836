import type { Rule } from "../rule.js"
import { invalidSuppression } from "./invalid-suppression.js"
import { unanalyzed } from "./unanalyzed.js"

/** `invalid-suppression` runs last, when it is known what each comment has hidden. */
export const metaRules: Rule[] = [unanalyzed, invalidSuppression]
