import type { Rule } from "../rule.js"
import { examplesOf } from "./examples.js"
import { named, receiver, reportFlows } from "./flows.js"

const IMPORTS = ['import { Database } from "bun:sqlite"']
const OPEN = 'const db = new Database("dev.db", { readonly: true })'

export const sqlInjection: Rule = {
  id: "sql-injection",
  family: "flow",
  level: "error",
  summary: "Text from the model is concatenated into a SQL statement.",
  help: {
    why: "Text that is concatenated into a statement can end the string or clause that it stands in and go on as SQL. `' UNION SELECT …` reads any other table, even on a read-only connection, and many drivers also run a second statement after `;`.",
    fix: "Write a placeholder and pass the value as a parameter, or use the driver's template tag, which binds what is interpolated. A table or column name cannot be bound: check it against a list of constants. A command-line client binds nothing: use a driver, or admit only letters and digits.",
  },
  examples: examplesOf(
    {
      id: "customer",
      description: "Looks up a customer by email address",
      argument: ["email", 'string().describe("The customer\'s address")'],
    },
    {
      imports: IMPORTS,
      body: [OPEN, "return JSON.stringify(db.query(`SELECT * FROM customers WHERE email = '${args.email}'`).get())"],
    },
    {
      imports: IMPORTS,
      body: [
        OPEN,
        'return JSON.stringify(db.query("SELECT * FROM customers WHERE email = ?").get(String(args.email)))',
      ],
    },
  ),
  cwe: 89,
  securitySeverity: 8.8,
  precision: "very-high",
  check: reportFlows("sql-injection", (flow) => ({
    message: `The model's ${named(flow)} is concatenated into SQL for ${receiver(flow)}, so the model can ${flow.hazard.place === "string" ? "end the quotes and " : ""}add SQL of its own and reach any table.`,
  })),
}
