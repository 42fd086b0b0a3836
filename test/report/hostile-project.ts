import { toolWith } from "../support/index.js"

export const PAYLOAD = `"'><img src=x onerror=alert(1)>`
export const DESCRIPTION = "</td></table></script><script>alert(2)</script><!-- ##[error] \u202eof &amp; things"
export const TOKEN = ["ghp", "R8x2LqT5vB9nK3mW7cY1dF6hJ4sP0aZeUgXi"].join("_")

/** Two projects, with markup in a folder, a file, an agent, a pattern, a description and the code. */
export const HOSTILE = {
  [`web${PAYLOAD}/opencode.json`]: JSON.stringify({
    permission: { [PAYLOAD]: "deny" },
    agent: { [PAYLOAD]: { permission: { bash: "deny" } } },
    mcp: { [PAYLOAD]: { type: "local", command: [PAYLOAD, TOKEN] } },
  }),
  [`api/.opencode/tools/${PAYLOAD}.ts`]: toolWith(`await fetch(url, { body: "${TOKEN}" }) // </pre><h1>`).replace(
    '"Checks that a page answers"',
    JSON.stringify(`${DESCRIPTION} ${TOKEN}`),
  ),
  "api/.opencode/tools/broken.ts": "export default {",
}
