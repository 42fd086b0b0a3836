import type { Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"
import { reportDefect } from "../tool-reports.js"

export const loadFailure: Rule = {
  id: "load-failure",
  family: "definition",
  level: "error",
  summary: "A tool file or a plugin fails to load.",
  help: {
    why: [
      "On OpenCode 1.x one bad file in the tools folder makes every prompt fail: a syntax error, a missing or forgotten import, a top-level `throw`, a test file, or an argument type with no JSON Schema, such as a date. A bad plugin is skipped alone, and its guards with it.",
      "A package that no `package.json` declares and that OpenCode does not supply is a warning: it may be installed on your machine, and is missing on everyone else's.",
    ].join("\n\n"),
    fix: "Mend the cause that the message names. Declare packages in `.opencode/package.json` and commit it: the `.gitignore` that OpenCode writes there leaves that file out. Keep tests in a subfolder. Where an import is built, you can also build it before you lint.",
  },
  examples: {
    bad: wordCount({ before: 'import "./setup"' }),
    good: { ...wordCount({ before: 'import "./setup"' }), ".opencode/tools/setup.ts": "export {}\n" },
  },
  cwe: 248,
  precision: "very-high",
  check: ({ toolset }) => toolset.loadFailures.map((failure) => reportDefect(failure)),
}
