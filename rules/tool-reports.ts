import type { Defect } from "../src/facts/tool.js"
import type { Report } from "./rule.js"

/** The loaders word their defects, as only they know what each version of OpenCode does. */
export function reportDefect({ span, message, advice, kind, mild, fix }: Defect, tool?: string): Report {
  const tools = tool === undefined ? undefined : [tool]
  return { span, message, advice, identity: [kind], tools, fix, level: mild ? "warning" : undefined }
}

/** Code that several tools share gets one report, which names them all. */
export function oncePerPlace(reports: Iterable<Report>): Report[] {
  const merged = new Map<string, Report>()
  for (const report of reports) {
    const key = JSON.stringify([report.span.file, report.span.start, report.identity])
    const first = merged.get(key) ?? report
    merged.set(key, { ...first, tools: [...new Set([...(first.tools ?? []), ...(report.tools ?? [])])] })
  }
  return [...merged.values()]
}
