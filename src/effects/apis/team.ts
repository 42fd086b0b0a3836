import type { CallResult } from "../../evaluate/evaluator.js"
import type { Text } from "../../evaluate/text.js"
import type { Api } from "../../evaluate/view.js"
import type { AnalysisSettings, ExportName } from "../../facts/settings.js"
import type { Reader, Scan } from "../scan.js"
import { NO_SURROUNDINGS, runLine } from "../shell/run.js"
import { evaluate } from "../sinks/code.js"
import { usePath } from "../sinks/path.js"
import { runSql } from "../sinks/sql.js"
import { request } from "../sinks/url.js"

const USES: Record<AnalysisSettings["sinks"][number]["sink"], (scan: Scan, text: Text) => void> = {
  shell: (scan, text) => runLine(scan, text, "posix", NO_SURROUNDINGS),
  sql: (scan, text) => runSql(scan, text),
  path: (scan, text) => usePath(scan, text, { access: "write" }),
  url: (scan, text) => request(scan, text),
  code: (scan, text) => evaluate(scan, text),
}

function names({ name }: Api, declared: ExportName): boolean {
  const module = declared.module.replace(/^node:/, "")
  return name === `${module}.${declared.export}` || (declared.export === "default" && name === module)
}

/** Reads a call of a function that the linter's config declares a sink. */
export function teamReader(api: Api, settings: AnalysisSettings): Reader | undefined {
  const declared = settings.sinks.filter((sink) => names(api, sink))
  if (declared.length === 0) return undefined
  return (scan) => {
    for (const { sink, argument } of declared) {
      for (const text of scan.texts(scan.call.arguments[argument])) USES[sink](scan, text)
    }
  }
}

export function teamSanitized(api: Api, settings: AnalysisSettings): CallResult | undefined {
  const safeFor = settings.sanitizers.flatMap((sanitizer) => (names(api, sanitizer) ? sanitizer.sinks : []))
  return safeFor.length > 0 ? { kind: "limited", limits: { safeFor } } : undefined
}
