import type { FileAccess } from "../../src/facts/tool.js"
import type { Rule } from "../rule.js"
import { CONTAIN_PATH } from "./advice.js"
import { examplesOf } from "./examples.js"
import { named, receiver, reportFlows } from "./flows.js"

const CONSEQUENCE: Record<FileAccess, string> = {
  read: "read files outside the intended folder, such as `.env` or SSH keys",
  write: "create or overwrite files outside the intended folder",
  delete: "delete files outside the intended folder",
}

const IMPORTS = ['import path from "node:path"']

export const pathTraversal: Rule = {
  id: "path-traversal",
  family: "flow",
  level: "error",
  summary: "The model picks a path outside the intended folder.",
  help: {
    why: [
      "`path.join` and `path.resolve` follow `..`, and an absolute path replaces the folder altogether. OpenCode's `read`, `edit` and `external_directory` rules do not apply to a custom tool, so nothing else keeps it inside the project.",
      "Writing and deleting are errors, and reading is a warning. A project folder joined with model text and handed to a script that is not read counts as a read. A bare test of whether a file exists is not reported.",
    ].join("\n\n"),
    fix: `${CONTAIN_PATH} For the name of a file that no program gets, \`path.basename(value)\` is enough. Where the folder may hold symbolic links, compare the results of \`realpath\`.`,
  },
  examples: examplesOf(
    {
      id: "guide_page",
      description: "Returns one page of the team's guide",
      argument: ["page", 'string().describe("Path of the page inside the guide folder")'],
    },
    { imports: IMPORTS, body: ['return await Bun.file(path.join(context.worktree, "guide", args.page)).text()'] },
    {
      imports: IMPORTS,
      body: [
        'const root = path.resolve(context.worktree, "guide")',
        "const file = path.resolve(root, args.page)",
        'if (!file.startsWith(root + path.sep)) throw new Error("That page is outside the guide")',
        "return await Bun.file(file).text()",
      ],
    },
  ),
  cwe: 22,
  securitySeverity: 7.5,
  precision: "high",
  check: reportFlows("path-traversal", (flow) => ({
    message: `The model's ${named(flow)} picks the path for ${receiver(flow)}, so the model can ${CONSEQUENCE[flow.hazard.access]}.`,
    level: flow.hazard.access === "read" ? "warning" : undefined,
  })),
}
