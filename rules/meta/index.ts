import type { Rule } from "../rule.js"
import { unanalyzed } from "./unanalyzed.js"

export const metaRules: Rule[] = [unanalyzed]
