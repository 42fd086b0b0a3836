import type { Example } from "../rule.js"

interface ExampleTool {
  readonly id: string
  readonly description: string
  /** The one argument's name, and its schema after `tool.schema.`. */
  readonly argument: readonly [name: string, schema: string]
}

/** The code that differs between the flawed and the safe form of an example. */
interface Form {
  readonly imports?: readonly string[]
  readonly body: readonly string[]
}

/** A project of one tool, in a flawed and in a safe form. */
export function examplesOf(tool: ExampleTool, bad: Form, good: Form): { bad: Example; good: Example } {
  const path = `.opencode/tools/${tool.id}.ts`
  return { bad: { [path]: source(tool, bad) }, good: { [path]: source(tool, good) } }
}

function source({ description, argument: [name, schema] }: ExampleTool, { imports = [], body }: Form): string {
  return [
    `import { tool } from "@opencode-ai/plugin"`,
    ...imports,
    "",
    "export default tool({",
    `  description: "${description}",`,
    `  args: { ${name}: tool.schema.${schema} },`,
    `  async execute(${body.some((line) => line.includes("context.")) ? "args, context" : "args"}) {`,
    ...body.map((line) => `    ${line}`),
    "  },",
    "})",
    "",
  ].join("\n")
}
