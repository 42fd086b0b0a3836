import type { Capability } from "../../src/facts/tool.js"
import type { Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"
import { oncePerPlace } from "../tool-reports.js"

const DEEDS: Partial<Record<Capability, string>> = {
  shell: "starts a process",
  network: "makes a network request",
  "file-write": "changes files",
}

const IMPORT = 'import { execFileSync } from "node:child_process"\n\n'
const BUILD = 'execFileSync("make", ["dictionary"])'

export const loadTimeEffect: Rule = {
  id: "load-time-effect",
  family: "definition",
  level: "warning",
  summary: "Importing a tool file or a plugin starts a process, makes a request or writes a file.",
  help: {
    why: "OpenCode imports every tool file and plugin when it opens the project. Their top-level code runs then, with no prompt, even if the tool is denied or never called. If that code throws in a tool file, every prompt fails.",
    fix: "Move the call into `execute`, or into a function that `execute` calls on first use.",
  },
  examples: {
    bad: wordCount({ before: IMPORT + BUILD }),
    good: wordCount({
      before: `${IMPORT}const prepare = () => ${BUILD}`,
      execute: "async execute({ text }) {\n    prepare()\n    return `${String(text).split(/\\s+/).length} words`\n  }",
    }),
  },
  cwe: 696,
  securitySeverity: 5.5,
  precision: "high",
  check: ({ toolset }) =>
    oncePerPlace(
      toolset.loadEffects
        .filter(({ capability }) => DEEDS[capability])
        .map(({ span, api, capability }) => ({
          span,
          message: `\`${api}\` ${DEEDS[capability]} as soon as OpenCode imports this file, with no prompt, whatever the permissions say.`,
          advice:
            toolset.tools.length > 0 && !toolset.hooks.some((hook) => hook.span.file === span.file)
              ? "Move the call into `execute`."
              : "Move the call into the hook or the tool that needs it.",
          identity: [api],
          tools: toolset.tools.filter(({ file }) => file === span.file).map(({ id }) => id),
        })),
    ),
}
