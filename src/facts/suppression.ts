import type { Span } from "./source.js"

export const DIRECTIVE = "opencode-lint-disable-next-line"

/** Why a suppression comment, or one rule that it names, has no effect. */
export type SuppressionFault = { readonly span: Span } & (
  | { readonly kind: "no-rule" }
  | { readonly kind: "unknown-form"; readonly written: string }
  | { readonly kind: "unknown-rule"; readonly rule: string; readonly nearest?: string }
  | { readonly kind: "no-reason" | "forbidden" | "unused"; readonly rule: string }
)
