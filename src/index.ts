export type { Level } from "../rules/rule.js"
export { lint, type LintOptions } from "./engine/lint.js"
export type {
  BaselineSummary,
  Failure,
  Finding,
  FindingFix,
  LintResult,
  Location,
  ProjectSummary,
  StaleEntry,
  Step,
  ToolSummary,
} from "./engine/result.js"
export type { UpgradeSummary } from "./engine/upgrade.js"
export type { Capability, Json, JsonObject, Sink } from "./facts/tool.js"
export { UsageError } from "./workspace/errors.js"
