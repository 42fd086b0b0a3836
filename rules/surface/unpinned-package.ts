import { subjectOf } from "../../src/facts/surfaces.js"
import { code } from "../../src/policy/wording.js"
import type { Example, Rule } from "../rule.js"
import { config } from "./examples.js"

const server = (name: string): Example => config({ mcp: { browser: { type: "local", command: ["npx", "-y", name] } } })

export const unpinnedPackage: Rule = {
  id: "unpinned-package",
  family: "surface",
  level: "warning",
  summary: "An MCP command or a `plugin` entry takes whichever version is newest.",
  help: {
    why: [
      "OpenCode starts local MCP servers and imports plugins when the project opens, with no prompt and with the user's whole environment. With no exact version, a release that nobody has reviewed runs on every machine, and so does one from a hijacked account.",
      "The rule knows `npx`, `bunx`, `pnpm dlx`, `uvx`, `pipx run`, `deno run`, `go run`, `docker run` and their kin. A range, a tag such as `latest` and a git branch count as no version. A bare name is fine where the project's `package.json` depends on the package, as that copy runs.",
    ].join("\n\n"),
    fix: "Add the version that you have reviewed: `name@1.2.3` for npm, `name==1.2.3` for Python, a tag or a digest for an image, and a commit for a repository.",
  },
  examples: { bad: server("@example/browser-mcp@latest"), good: server("@example/browser-mcp@0.4.2") },
  cwe: 1357,
  securitySeverity: 5.5,
  precision: "very-high",
  check: ({ surfaces, toolset }) =>
    [...surfaces.unpinned, ...toolset.plugins.unpinned].map(({ part, name, pinned, span }) => ({
      span,
      message: `${subjectOf(part)} ${part.name === name ? "has no exact version, so its newest release runs" : `runs the newest release of ${code(name)}`} when the project opens, with no prompt and with the user's whole environment.`,
      advice: `Name the version that you have reviewed, as in ${code(pinned)}.`,
      identity: [part.name, name],
    })),
}
