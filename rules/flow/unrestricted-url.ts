import type { Rule } from "../rule.js"
import { CHECK_HOST } from "./advice.js"
import { examplesOf } from "./examples.js"
import { named, receiver, reportFlows } from "./flows.js"

const CONSEQUENCE = "the model can reach internal services, or send what it has read to any server"

export const unrestrictedUrl: Rule = {
  id: "unrestricted-url",
  family: "flow",
  level: "warning",
  summary: "The model picks the host of a request.",
  help: {
    why: [
      "A model that picks the host can reach services on the user's machine and network, and can carry secrets out in the address. Any headers that the tool adds go to that host too. The `webfetch` rules do not apply to a custom tool.",
      "Text right after a host name also picks the host: `@other.example` turns the name into a user name. So does an absolute address given to `new URL(value, base)`, or to axios, got or ofetch with a base URL. A database client sends its password to whichever server it is given.",
    ].join("\n\n"),
    fix: `Where the host is fixed, end it with a constant \`/\` before the model's text. Otherwise: ${CHECK_HOST} Turn redirects off, as a trusted host can send the request elsewhere. Where any host is meant to be reachable, await a request for approval that shows the address, and add a permission rule that makes it prompt.`,
  },
  examples: examplesOf(
    {
      id: "fetch_docs",
      description: "Downloads a page of the product documentation",
      argument: ["url", 'string().describe("Address of the page")'],
    },
    { body: ["const response = await fetch(args.url)", "return await response.text()"] },
    {
      body: [
        "const url = new URL(args.url)",
        'if (!["docs.example.com"].includes(url.hostname)) throw new Error("That host is not allowed")',
        'const response = await fetch(url, { redirect: "error" })',
        "return await response.text()",
      ],
    },
  ),
  cwe: 918,
  securitySeverity: 6.5,
  precision: "high",
  check: reportFlows("unrestricted-url", (flow) => ({
    message: `The model's ${named(flow)} ${flow.hazard.whole ? "picks" : "can change"} the host that ${receiver(flow)} calls, so ${CONSEQUENCE}.`,
  })),
}
