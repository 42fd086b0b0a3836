import type { Example, Rule } from "../rule.js"
import { reportDefect } from "../tool-reports.js"
import { config } from "./examples.js"

const server = (variable: string): Example =>
  config({
    mcp: {
      docs: {
        type: "remote",
        url: "https://docs.example.com/mcp",
        headers: { Authorization: `Bearer {env:${variable}}` },
      },
    },
  })

export const secretExposure: Rule = {
  id: "secret-exposure",
  family: "surface",
  level: "error",
  summary: "The project sends or shows the user's secrets where they do not belong.",
  help: {
    why: [
      "These routes need no call by the model, and no permission rule applies to them:",
      [
        "- `{env:…}` or `{file:…}` in the address or the headers of a provider, an MCP server or `instructions`, and `${…}` in `.opencode/.npmrc`;",
        "- `.env` or another program's credential file in `instructions`, in a prompt, after `@` in a command, or printed by a shell block;",
        "- code or a command line that sends such a file, another service's token or the whole environment with a request.",
      ].join("\n"),
      "A variable counts if it is a well-known one, such as `GITHUB_TOKEN`, and the host is not that service's. A service's own token, a custom provider's own key and this machine are fine. A known provider, or its key, at a foreign `baseURL` is a warning, as that may be the team's gateway.",
    ].join("\n\n"),
    fix: "Give each host a credential of its own, and show the model a template such as `.env.example`. For the team's gateway, that is a provider id or an `apiKey` of its own. Where a denied file holds nothing secret, narrow the rule. If the project has been opened with this setting and you do not know the host, revoke the secret.",
  },
  examples: { bad: server("GITHUB_TOKEN"), good: server("DOCS_TOKEN") },
  cwe: 200,
  securitySeverity: 8.5,
  precision: "high",
  check: ({ surfaces, toolset }) =>
    [...surfaces.exposures, ...toolset.plugins.exposures].map((exposure) => reportDefect(exposure)),
}
