/** From the most severe down. */
export const LEVELS = ["error", "warning", "note"] as const
export const RULE_LEVELS = [...LEVELS, "off"] as const
