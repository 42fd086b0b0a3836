import type { Gap } from "../../src/facts/source.js"
import type { Report, Rule } from "../rule.js"

const ADVICE: Record<Gap["extent"], string> = {
  file: "Remove the cause, as nothing in it was checked.",
  value: "Review it by hand for the flaws that would be missed, then suppress this note with your reason.",
}

export const unanalyzed: Rule = {
  id: "unanalyzed",
  family: "meta",
  level: "error",
  summary: "A file, tool or call could not be analysed.",
  help: {
    why: [
      "What the linter cannot see must not look like a pass. A whole file that is lost is an error: it is unreadable, not UTF-8, a link out of the repository, or past a limit on size, nesting or analysis steps.",
      "A single tool or callee that could not be evaluated is a note. The rest of its file is checked as usual.",
    ].join("\n\n"),
    fix: "Remove the cause that the message names: save the file as UTF-8, move it into the repository, or write the definition so that it can be read without running it. Otherwise review the code by hand, then suppress the note or list the file under `ignore`.",
  },
  examples: {
    bad: {
      ".opencode/tools/today.ts": `import { createTool } from "tool-factory"

export default createTool("today")
`,
      ".opencode/package.json": `{ "dependencies": { "tool-factory": "1.0.0" } }\n`,
    },
    good: {
      ".opencode/tools/today.ts": `import { tool } from "@opencode-ai/plugin"

export default tool({
  description: "Returns the current date and time in ISO 8601 form",
  args: {},
  execute: async () => new Date().toISOString(),
})
`,
    },
  },
  cwe: 1059,
  precision: "very-high",
  check: ({ toolset, permissions, surfaces }) =>
    [...permissions.gaps, ...surfaces.gaps, ...toolset.gaps].map(reportGap),
}

function reportGap({ span, message, extent, tools }: Gap): Report {
  return {
    span,
    message,
    advice: ADVICE[extent],
    identity: [extent],
    tools,
    ...(extent === "value" && { level: "note" }),
  }
}
