import type { BuiltInTool } from "../../facts/permissions.js"
import type { Dialect } from "../../facts/project.js"

/** Reached through `execute`, as `tools.opencode.name()`. */
const NESTED_TOOLS = [
  "models",
  "session_move",
  "session_rename",
  "worktree_create",
  "worktree_list",
  "worktree_remove",
  "list_mcp_resources",
  "read_mcp_resource",
  ...["create", "read", "update", "delete"].map((verb) => `artifact_${verb}`),
  ...["create", "list", "pause", "resume", "delete"].map((verb) => `schedule_${verb}`),
]

const nested = (name: string): BuiltInTool => ({
  id: `opencode_${name}`,
  key: `opencode_${name}`,
  subject: "none",
  conditional: true,
  neverPrompts: !name.includes("mcp"),
})

export const dialect: Dialect = {
  major: 2,
  name: "OpenCode 2.x",
  builtIns: [
    { id: "shell", key: "shell", subject: "command" },
    { id: "read", key: "read", subject: "path" },
    { id: "edit", key: "edit", subject: "path" },
    { id: "write", key: "edit", subject: "path" },
    { id: "patch", key: "edit", subject: "path", conditional: true },
    { id: "glob", key: "glob", subject: "search-text" },
    { id: "grep", key: "grep", subject: "search-text" },
    { id: "subagent", key: "subagent", subject: "name" },
    { id: "skill", key: "skill", subject: "name" },
    { id: "webfetch", key: "webfetch", subject: "url" },
    { id: "websearch", key: "websearch", subject: "search-text", conditional: true },
    { id: "question", key: "question", subject: "none" },
    { id: "todowrite", key: "todowrite", subject: "none", conditional: true },
    { id: "experimental_image_generate", key: "experimental_image_generate", subject: "name", conditional: true },
    { id: "execute", key: "execute", subject: "none", conditional: true, neverPrompts: true },
    ...NESTED_TOOLS.map(nested),
  ],
  otherKeys: ["external_directory", "browser"],
  renamedKeys: { bash: "shell", task: "subagent", write: "edit", patch: "edit", apply_patch: "edit" },
  renamedTools: { bash: "shell", task: "subagent", apply_patch: "patch" },
  shellTool: "shell",
  subagentTool: "subagent",
  matchesOutsidePathsAbsolutely: true,
  attachesMentionedFiles: false,
  listsRules: true,
  unenforcedSchema: {
    cause:
      "OpenCode 2.x does not apply a bare map of fields, or a JSON Schema with a keyword such as `pattern`, `not` or `if`",
    advice: "Declare `input` with `z.object(…)` from zod 4, which it does apply.",
  },
  askFunction: "ctx.permission.assert",
  askParameter: "{ sessionID, agent }",
  askStatement: (key, subject) =>
    `await ctx.permission.assert({ sessionID, agent, action: ${JSON.stringify(key)}, resources: [${subject}] })`,
  ruleText: (key, pattern, action) =>
    `{ "action": ${JSON.stringify(key)}, "resource": ${JSON.stringify(pattern)}, "effect": "${action}" }`,
}
