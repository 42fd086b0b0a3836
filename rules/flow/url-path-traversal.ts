import type { Rule } from "../rule.js"
import { ENCODE_SEGMENT } from "./advice.js"
import { examplesOf } from "./examples.js"
import { named, receiver, reportFlows } from "./flows.js"

const HEADERS = "const headers = { authorization: `Bearer ${process.env.CI_TOKEN}` }"

const fetching = (build: string): string[] => [
  HEADERS,
  `const response = await fetch(\`https://ci.example.com/api/builds/\${${build}}/log\`, { headers })`,
  "return await response.text()",
]

const SEGMENTS = String.raw`/^\w[\w.-]*(\/\w[\w.-]*)*$/`

export const urlPathTraversal: Rule = {
  id: "url-path-traversal",
  family: "flow",
  level: "warning",
  summary: "Text from the model can leave the intended path of a request that carries a credential or changes data.",
  help: {
    why: [
      "`../` climbs in a URL as it does in a file's path, and `?` cuts off whatever the code puts after it. The id `../../admin/keys?` thus sends the tool's token, or its `DELETE`, to any endpoint of the API. Refusing `..` is not enough, because `%2e%2e` means the same.",
      "A request counts when it has an authorization header, a key or a password, or when its method is `POST`, `PUT`, `PATCH` or `DELETE`. Text in the query is not reported, nor is a tool that lets the model write the whole path after the host.",
    ].join("\n\n"),
    fix: `${ENCODE_SEGMENT} A number, or an anchored pattern such as \`/^[\\w-]+$/\`, does as well. For a value of several segments, refuse it unless it matches \`${SEGMENTS}\`.`,
  },
  examples: examplesOf(
    {
      id: "build_log",
      description: "Shows the log of one build",
      argument: ["build", 'string().describe("Id of the build")'],
    },
    { body: fetching("args.build") },
    {
      body: [
        "const build = String(args.build)",
        'if (build === "..") throw new Error("That is not a build")',
        ...fetching("encodeURIComponent(build)"),
      ],
    },
  ),
  cwe: 23,
  securitySeverity: 6.5,
  precision: "high",
  check: reportFlows("url-path-traversal", (flow) => ({
    message: `The model's ${named(flow)} is put into the path that ${receiver(flow)} calls, so with \`../\` the model can send the request, and any credential in it, to another endpoint of that host.`,
  })),
}
