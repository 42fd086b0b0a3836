import type { Quoting } from "../../src/facts/tool.js"
import type { Rule } from "../rule.js"
import { examplesOf } from "./examples.js"
import { named, reportFlows, type FlowOf, type Wording } from "./flows.js"

const WAY_OUT: Record<Quoting, string> = {
  none: "`;` or `$(…)` in it runs any command",
  single: "a `'` in it ends the quotes and runs any command",
  double: "`$(…)` in it runs any command, even between double quotes",
  "here-document": "`$(…)` in it runs any command, even in a here-document",
  "literal-here-document": "a line of it can end the here-document and run any command",
}

export const shellInjection: Rule = {
  id: "shell-injection",
  family: "flow",
  level: "error",
  summary: "Text from the model is parsed by a shell, or picks the program to run.",
  help: {
    why: [
      "A prompt injection in a file or a web page can make the model send any text. Where that text becomes part of a command line, `;`, `$(…)` or a newline runs a command of the attacker's choice with the user's rights. The `bash` permission rules do not apply to a custom tool.",
      "`sh -c`, `ssh`, `docker exec … sh -c`, PowerShell and `{ raw }` all hand text to a shell, even inside an argument array or Bun's `$`. Double quotes, `JSON.stringify`, a deny-list and an allow-list of first words do not help.",
      "Some programs run a command that is written into an ordinary argument: a goal of `make`, a file of `perl -n`, a name in `tmux`. Others have a subcommand that does.",
    ].join("\n\n"),
    fix: [
      'Fix the program in the code and pass the text as one item of an argument array: as an option\'s value, or after `--`. Where you need a pipeline, keep the script constant and pass the text as a parameter: `["sh", "-c", \'git grep -e "$1" | wc -l\', "sh", text]`.',
      "Where running any command is the tool's purpose, escaping is beside the point. Await a request for approval that shows the command, and add a permission rule that makes it prompt. A hook cannot ask. Where a few commands are enough, look them up in a table of constants. Where the model picks a subcommand, check it against a list.",
    ].join("\n\n"),
  },
  examples: examplesOf(
    {
      id: "author_log",
      description: "Lists the latest commits of one author",
      argument: ["author", 'string().describe("Name of the author")'],
    },
    {
      imports: ['import { execSync } from "node:child_process"'],
      body: ['return execSync(`git log -10 --author="${args.author}"`, { encoding: "utf8" })'],
    },
    {
      imports: ['import { execFileSync } from "node:child_process"'],
      body: ['return execFileSync("git", ["log", "-10", `--author=${args.author}`], { encoding: "utf8" })'],
    },
  ),
  cwe: 78,
  securitySeverity: 9.8,
  precision: "very-high",
  check: reportFlows("shell-injection", word),
}

function word(flow: FlowOf<"shell-injection">): Wording {
  const { hazard, effect } = flow
  if (hazard.kind === "subcommand") {
    return {
      message: `The model's ${named(flow)} picks the subcommand of \`${hazard.program}\` and its arguments, so the model can run any command, as with \`${hazard.example}\`.`,
    }
  }
  if (hazard.kind === "command-syntax") {
    return {
      message: `The model's ${named(flow)} is an argument of \`${hazard.program}\`, which runs a command where it is written as \`${hazard.example}\`.`,
    }
  }
  if (hazard.kind === "subscript") {
    return {
      message: `The model's ${named(flow)} is evaluated by bash as a number or a name, where \`a[$(…)]\` runs any command.`,
    }
  }
  if (hazard.kind !== "shell-text") {
    const what = hazard.kind === "command" ? "is run as a shell command" : "picks the program that is started"
    return { message: `The model's ${named(flow)} ${what} by \`${effect.api}\`, so the model can run anything.` }
  }
  const { quoting, via } = hazard
  const parser = via && via !== "ssh" ? `\`${via}\` runs` : `\`${via ?? effect.api}\` hands to a shell`
  return {
    message: `The model's ${named(flow)} is put into a command line that ${parser}: ${WAY_OUT[quoting]}.`,
  }
}
