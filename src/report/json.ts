import type { LintResult } from "../engine/result.js"
import { toJson } from "./escape.js"

export const formatJson = (result: LintResult): string => toJson({ version: 1, ...result })
