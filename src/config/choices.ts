/** From the most severe down. */
export const LEVELS = ["error", "warning", "note"] as const
export const RULE_LEVELS = [...LEVELS, "off"] as const
export const PRESET_NAMES = ["recommended", "strict"] as const
export const VERSION_SETTINGS = [1, 2, "both", "auto"] as const
