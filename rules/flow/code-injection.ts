import type { Rule } from "../rule.js"
import { examplesOf } from "./examples.js"
import { named, receiver, reportFlows, type FlowOf, type Wording } from "./flows.js"

export const codeInjection: Rule = {
  id: "code-injection",
  family: "flow",
  level: "error",
  summary: "Text from the model is evaluated as code.",
  help: {
    why: "Code that `eval`, `Function`, `vm`, `import()` or an interpreter runs has the user's rights; `node:vm` is not a sandbox. Code that is evaluated in a browser page has that page's sessions. Text between quotes in a program is code too, since it can end the quotes.",
    fix: [
      "Keep the code constant and hand it the text as data: a command-line argument, standard input, an environment variable, or the second argument of `page.evaluate`.",
      "Where running code is the tool's purpose, await a request for approval that shows the code, and add a permission rule that makes it prompt. Where a few operations are enough, offer those instead.",
    ].join("\n\n"),
  },
  examples: examplesOf(
    {
      id: "title_case",
      description: "Writes a heading in title case",
      argument: ["heading", 'string().describe("The heading")'],
    },
    {
      body: ["const program = `print('${args.heading}'.title())`", "return await Bun.$`python3 -c ${program}`.text()"],
    },
    {
      body: [
        'const program = "import sys; print(sys.argv[1].title())"',
        "return await Bun.$`python3 -c ${program} ${String(args.heading)}`.text()",
      ],
    },
  ),
  cwe: 94,
  securitySeverity: 9.8,
  precision: "very-high",
  check: reportFlows("code-injection", word),
}

function word(flow: FlowOf<"code-injection">): Wording {
  const { hazard } = flow
  const what =
    hazard.kind === "module"
      ? `picks the module that ${receiver(flow)} loads, so the model can run any file`
      : hazard.whole
        ? `is evaluated as code by ${receiver(flow)}, so the model can run anything there`
        : `is put into code that ${receiver(flow)} runs, so the model can add code of its own`
  return { message: `The model's ${named(flow)} ${what}.` }
}
