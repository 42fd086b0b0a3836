import type { Flow } from "../../src/facts/tool.js"
import type { Rule } from "../rule.js"
import { CHECK_HOST, CONTAIN_PATH } from "./advice.js"
import { examplesOf } from "./examples.js"
import { named, receiver, reportFlows } from "./flows.js"

const IMPORTS = ['import { Database } from "bun:sqlite"']

export const weakGuard: Rule = {
  id: "weak-guard",
  family: "flow",
  level: "warning",
  summary: "A check on SQL, a path or a URL can be got round.",
  help: {
    why: [
      "The code or the schema checks the value, but the check admits what it was written to stop:",
      [
        "- A `SELECT` prefix or a list of forbidden keywords admits `SELECT 1; DELETE …` or `SELECT … INTO OUTFILE`.",
        "- `startsWith(root)` with no separator admits `notes-private` for `notes`. A test for `..` admits an absolute path.",
        '- `url.includes("example.com")` admits `https://example.com.other.test`.',
      ].join("\n"),
    ].join("\n\n"),
    fix: [
      "- SQL: open the connection read-only, or bind the value as a parameter.",
      `- Paths: ${CONTAIN_PATH}`,
      `- URLs: ${CHECK_HOST}`,
    ].join("\n"),
  },
  examples: examplesOf(
    {
      id: "sales_query",
      description: "Runs a SQL query on the sales database",
      argument: ["sql", 'string().describe("A SELECT statement")'],
    },
    {
      imports: IMPORTS,
      body: [
        'if (!/^\\s*(select|with)\\b/i.test(args.sql)) throw new Error("Only queries are allowed")',
        'return JSON.stringify(new Database("sales.db").query(args.sql).all())',
      ],
    },
    {
      imports: IMPORTS,
      body: ['return JSON.stringify(new Database("sales.db", { readonly: true }).query(args.sql).all())'],
    },
  ),
  cwe: 184,
  securitySeverity: 6.5,
  precision: "high",
  check: reportFlows("weak-guard", (flow) => ({
    message: `The check on the model's ${named(flow)} can be got round, so the model can still ${harmOf(flow)}.`,
  })),
}

function harmOf(flow: Flow): string {
  switch (flow.hazard.kind) {
    case "statement":
      return `change data through ${receiver(flow)}`
    case "sql-text":
      return `add SQL of its own for ${receiver(flow)}`
    case "path":
      return `make ${receiver(flow)} ${flow.hazard.access} files outside the intended folder`
    default:
      return `pick the host that ${receiver(flow)} calls`
  }
}
