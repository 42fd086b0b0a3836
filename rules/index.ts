import { definitionRules } from "./definition/index.js"
import { descriptionRules } from "./description/index.js"
import { flowRules } from "./flow/index.js"
import { metaRules } from "./meta/index.js"
import { permissionRules } from "./permission/index.js"
import type { Rule } from "./rule.js"
import { surfaceRules } from "./surface/index.js"

/** Every rule, in the order that the docs list them. */
export const rules: readonly Rule[] = [
  ...descriptionRules,
  ...definitionRules,
  ...flowRules,
  ...permissionRules,
  ...surfaceRules,
  ...metaRules,
]
