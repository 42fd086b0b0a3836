import type { Rule } from "../rule.js"
import { misleadingDescription } from "./misleading-description.js"
import { missingDescribe } from "./missing-describe.js"
import { missingDescription } from "./missing-description.js"
import { poisonedDescription } from "./poisoned-description.js"
import { vagueDescription } from "./vague-description.js"

export const descriptionRules: Rule[] = [
  missingDescription,
  vagueDescription,
  misleadingDescription,
  poisonedDescription,
  missingDescribe,
]
