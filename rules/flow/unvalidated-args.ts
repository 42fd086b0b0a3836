import type { Dialect, Project } from "../../src/facts/project.js"
import type { Flow, Sink, Tool } from "../../src/facts/tool.js"
import { andThen } from "../../src/policy/wording.js"
import type { Report, Rule } from "../rule.js"
import { CONVERT_TO_TEXT } from "./advice.js"
import { examplesOf } from "./examples.js"
import { flowsOf, named } from "./flows.js"
import { hookRemarks } from "./remarks.js"

const HARM: Record<Sink, string> = {
  shell: "run any command",
  option: "pass options to the program",
  sql: "add SQL of its own",
  path: "reach files outside the intended folder",
  url: "pick the host",
  code: "run any code",
}

const IMPORTS = ['import { execSync } from "node:child_process"']
const SCHEMA = 'enum(["lint", "test"])'

export const unvalidatedArgs: Rule = {
  id: "unvalidated-args",
  family: "flow",
  level: "warning",
  summary: "A tool relies on a schema that OpenCode does not enforce.",
  help: {
    why: [
      "OpenCode 1.x only shows the schema to the model. `execute` gets whatever JSON the model sends: text for a number, any value for an enum, nothing for a `.default()`. OpenCode 2 enforces a schema, except a JSON Schema that uses `pattern`, `patternProperties`, `not` or `if`, of which it checks nothing. An MCP server that uses `setRequestHandler` checks nothing either.",
      'The rule reports a tool once: where an enum, a number or a regex is all that protects a dangerous call, or where an argument goes as it is into Bun\'s `$`, which parses the object `{"raw": "…"}` as shell text. It is an error where the schema alone keeps text out of a command line or of code. A `.default()` that is read with no fallback is a note.',
    ].join("\n\n"),
    fix: "Parse the arguments at the top of `execute`, with `tool.schema.object(shape).parse(input)`, and use the result. `--fix` does this. On OpenCode 2, declare the input with zod. For Bun's `$` alone, `String(value)` is enough, and for a default, a fallback with `??`.",
  },
  examples: examplesOf(
    {
      id: "run_check",
      description: "Runs the linter or the tests",
      argument: ["check", `${SCHEMA}.describe("What to run")`],
    },
    { imports: IMPORTS, body: ['return execSync(`npm run ${args.check}`, { encoding: "utf8" })'] },
    {
      imports: IMPORTS,
      body: [
        `const check = tool.schema.${SCHEMA}.parse(args.check)`,
        'return execSync(`npm run ${check}`, { encoding: "utf8" })',
      ],
    },
  ),
  cwe: 20,
  securitySeverity: 6.9,
  precision: "high",
  check: (project) => [
    ...project.toolset.tools.flatMap((tool) => reportUnchecked(project, tool) ?? reportDefaults(project, tool) ?? []),
    ...project.toolset.hooks.flatMap((hook) =>
      flowsOf(project, hook, "unvalidated-args").slice(0, 1).map(reportInHook),
    ),
  ],
}

const rawObjectIn = (flow: Flow): string =>
  `the model can send \`{"raw": "…"}\` as ${named(flow)}, which Bun's \`$\` runs as shell text`

/** No schema stands before a hook, so its only flows under this rule are those into Bun's `$`. */
const reportInHook = (flow: Flow): Report => ({
  span: flow.effect.span,
  message: `A before hook runs ahead of any validation, so ${rawObjectIn(flow)}.`,
  advice: CONVERT_TO_TEXT,
  identity: ["hook"],
  sink: flow.sink,
  trace: flow.trace,
})

function reportUnchecked(project: Project, tool: Tool): Report | undefined {
  const flows = flowsOf(project, tool, "unvalidated-args")
  const worst = flows.find(runsAnything)
  const first = worst ?? flows[0]
  if (!first) return undefined
  const others = flows.filter((flow) => flow !== first)
  const { span } = first.effect
  const parsingIsEnough = flows.every(({ stoppedBySchema }) => stoppedBySchema)
  const unenforcedSchema = whyUnenforced(project, tool)
  const onlyRaw = flows.every(({ hazard }) => hazard.kind === "raw-object")
  return {
    span,
    anchor: flows[0]?.effect.span,
    level: worst && "error",
    message: problemOf(first, tool, project),
    advice: parsingIsEnough
      ? unenforcedSchema.advice
      : onlyRaw
        ? CONVERT_TO_TEXT
        : andThen(unenforcedSchema.advice, CONVERT_TO_TEXT),
    identity: [],
    tools: [tool.id],
    sink: first.sink,
    trace: first.trace,
    findExample: first.findExample,
    related: [
      ...others.map((flow) => ({ span: flow.effect.span, message: `Also unchecked: ${named(flow)}` })),
      ...hookRemarks(project, tool),
    ],
    fix: parsingIsEnough && tool.source !== "mcp" ? { kind: "enforce-schema", tool } : undefined,
  }
}

/** Without the schema it would be a shell injection or a code injection, both of which are errors. */
const runsAnything = ({ sink, hazard }: Flow): boolean =>
  (sink === "shell" || sink === "code") && hazard.kind !== "raw-object"

function problemOf(flow: Flow, tool: Tool, project: Project): string {
  const cause = tool.schemaEnforced ? "The schema admits an object here" : whyUnenforced(project, tool).cause
  return flow.hazard.kind === "raw-object"
    ? `${cause}, so ${rawObjectIn(flow)}.`
    : `${cause}, so any text in ${named(flow)} reaches \`${flow.effect.api}\`, and the model can ${flow.hazard.kind === "url-path" ? "leave the intended path of the request" : HARM[flow.sink]}.`
}

const ONLY_LISTED = {
  cause: "An MCP server that uses `setRequestHandler` only lists its schemas",
  advice: "Parse the arguments with a zod schema in the handler, and use the result.",
}

const whyUnenforced = ({ opencode }: Project, { source }: Tool): Dialect["unenforcedSchema"] =>
  source === "mcp" ? ONLY_LISTED : opencode.unenforcedSchema

const IGNORED_DEFAULT = { cause: "In a JSON Schema, `default` is only a hint", advice: "Declare the input with zod." }

function reportDefaults(project: Project, tool: Tool): Report | undefined {
  const [first, ...others] = tool.behaviour.defaultsRead
  if (!first) return undefined
  const { cause, advice } = tool.schemaEnforced ? IGNORED_DEFAULT : whyUnenforced(project, tool)
  return {
    span: first.span,
    level: "note",
    message: `${cause}, so ${named(first)} is \`undefined\` here, and not its default, when the model leaves it out.`,
    advice,
    identity: ["default"],
    tools: [tool.id],
    related: others.map((read) => ({ span: read.span, message: `Also counts on a default: ${named(read)}` })),
    fix: tool.source === "mcp" ? undefined : { kind: "enforce-schema", tool },
  }
}
