import type { Rule } from "../rule.js"
import { examplesOf } from "./examples.js"
import { named, receiver, reportFlows } from "./flows.js"

const IMPORTS = ['import { Database } from "bun:sqlite"']
const RUN = "return JSON.stringify(db.query(args.sql).all())"

export const sqlWithoutSelectGuard: Rule = {
  id: "sql-without-select-guard",
  family: "flow",
  level: "error",
  summary: "The model writes a SQL statement, and nothing limits it to reading.",
  help: {
    why: "A tool that runs the model's statement as it comes also runs `DELETE` and `DROP TABLE`. A description that says \"read-only\" stops nothing. A command-line client's read-only flag does not either: `sqlite3` and `psql` have commands of their own that write files and start a shell.",
    fix: [
      "Let the database enforce the limit: open the driver's connection read-only. A test for a `SELECT` prefix can be got round, and is reported as `weak-guard`.",
      "On a server, connect as a role that may only read. The linter cannot see a role's rights, so suppress the finding and give that as the reason. If the tool is meant to write, await a request for approval that shows the statement, or offer fixed statements with bound parameters. A command-line client can write files and run commands even with a read-only flag.",
    ].join("\n\n"),
  },
  examples: examplesOf(
    {
      id: "run_query",
      description: "Runs a SQL statement on the development database",
      argument: ["sql", 'string().describe("The statement")'],
    },
    { imports: IMPORTS, body: ['const db = new Database("dev.db")', RUN] },
    { imports: IMPORTS, body: ['const db = new Database("dev.db", { readonly: true })', RUN] },
  ),
  cwe: 89,
  securitySeverity: 8.8,
  precision: "very-high",
  check: reportFlows("sql-without-select-guard", (flow) => {
    const harm =
      "program" in flow.hazard && flow.hazard.program
        ? "a client that can write files and run commands even with a read-only flag"
        : "and nothing limits it to reading, so the model can change or delete any data"
    return { message: `The model's ${named(flow)} is run as a SQL statement by ${receiver(flow)}, ${harm}.` }
  }),
}
