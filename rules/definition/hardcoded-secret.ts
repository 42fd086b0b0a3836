import { findSecrets } from "../../src/opencode/secrets.js"
import type { Example, Rule } from "../rule.js"

const config = (password: string): Example => ({
  "opencode.json": `{
  "mcp": {
    "orders": {
      "type": "local",
      "command": ["orders-mcp"],
      "environment": { "ORDERS_PASSWORD": "${password}" }
    }
  }
}
`,
})

export const hardcodedSecret: Rule = {
  id: "hardcoded-secret",
  family: "definition",
  level: "error",
  summary: "A credential is written in tool code or in OpenCode's config.",
  help: {
    why: [
      "Everyone who can read the repository or its history has the credential, and so has the model, which can read these files.",
      "The rule knows the token formats of common services, passwords in URLs, authorization headers, and generated-looking values under names such as `apiKey` and `password`. Placeholders are fine. The credential is masked in every output.",
    ].join("\n\n"),
    fix: "Revoke the credential. Read the new one from `process.env` in code, or with `{env:NAME}` or `{file:path}` in the config.",
  },
  examples: { bad: config("correct-horse-42"), good: config("{env:ORDERS_PASSWORD}") },
  cwe: 798,
  securitySeverity: 8.5,
  precision: "high",
  check: ({ toolset, permissions, surfaces }) =>
    [
      { literals: toolset.literals, source: "`process.env`" },
      { literals: permissions.literals, source: "the environment with `{env:NAME}`" },
      { literals: surfaces.literals, source: "the environment" },
    ].flatMap(({ literals, source }) =>
      findSecrets(literals).map(({ span, kind }) => ({
        span,
        message: `This text holds ${kind}, which the model and everyone with a copy of the file can read.`,
        advice: `Revoke it, and read the new one from ${source}.`,
        identity: [kind],
      })),
    ),
}
