import type { Project } from "../../src/facts/project.js"
import type { Report, Rule } from "../rule.js"
import { examplesOf } from "./examples.js"
import { named, reportFlows, type FlowOf, type Wording } from "./flows.js"

const WAY_IN = {
  operand: "can start with `-`",
  list: "gives words that can each start with `-`",
  name: "becomes the name of an option or a setting",
  words: "is split into words at its spaces",
}

const reportOptions = reportFlows("option-injection", word)

export const optionInjection: Rule = {
  id: "option-injection",
  family: "flow",
  level: "warning",
  summary: "Text from the model can be read as an option of a known program.",
  help: {
    why: [
      "An argument array keeps the shell out, but the program still reads a word that starts with `-` as an option. Many options write files or run commands: `git log --output=FILE`, `rg --pre=COMMAND`, `find -delete`, `ssh -oProxyCommand=COMMAND`.",
      "Text that is an option's value, follows a constant prefix, or comes after a `--` that ends the options is not reported. An argument of one of the project's own scripts is followed into it.",
    ].join("\n\n"),
    fix: "Put `--` after the last option and before the text. In `git`, `--` starts the paths, so a revision needs `--end-of-options` instead. `--` does not protect `find`, `git pull`, `git cherry-pick` or `npm run`, among others; refusing a value that starts with a dash works for all. Where the text is trimmed or split first, test each word as it is passed: a test of the first misses the others.",
  },
  examples: examplesOf(
    {
      id: "changed_files",
      description: "Lists the files that one commit changed",
      argument: ["revision", 'string().describe("A commit, branch or tag")'],
    },
    { body: ["return await Bun.$`git show --name-only ${String(args.revision)}`.text()"] },
    { body: ["return await Bun.$`git show --name-only --end-of-options ${String(args.revision)}`.text()"] },
  ),
  cwe: 88,
  securitySeverity: 6.8,
  precision: "high",
  check: (project) => [...reportOptions(project), ...coveredOptions(project)],
}

/** Where another rule reports the worse harm of the same text, a comment that accepts the options is still no fault. */
function coveredOptions({ toolset }: Project): Report[] {
  return toolset.tools
    .flatMap(({ behaviour }) => behaviour.flows)
    .filter(({ coversOption, sink }) => coversOption && sink !== "option")
    .map(({ effect }) => ({ span: effect.span, message: "", advice: "", identity: [], harmless: true }))
}

function word(flow: FlowOf<"option-injection">): Wording {
  const { program, position, example, afterSeparator } = flow.hazard
  const options = `options to \`${program}\`${example ? `, such as \`${example}\`` : ""}`
  const separator = afterSeparator ? ", in spite of the `--` before it" : ""
  return { message: `The model's ${named(flow)} ${WAY_IN[position]}, so the model can pass ${options}${separator}.` }
}
