import type { Dialect } from "../../facts/project.js"

export const dialect: Dialect = {
  major: 1,
  name: "OpenCode 1.x",
  builtIns: [
    { id: "bash", key: "bash", subject: "command" },
    { id: "read", key: "read", subject: "path" },
    { id: "edit", key: "edit", subject: "path" },
    { id: "write", key: "edit", subject: "path" },
    { id: "apply_patch", key: "edit", subject: "path", conditional: true },
    { id: "glob", key: "glob", subject: "search-text" },
    { id: "grep", key: "grep", subject: "search-text" },
    { id: "task", key: "task", subject: "name" },
    { id: "skill", key: "skill", subject: "name" },
    { id: "webfetch", key: "webfetch", subject: "url" },
    { id: "todowrite", key: "todowrite", subject: "none" },
    { id: "websearch", key: "websearch", subject: "search-text", conditional: true },
    { id: "question", key: "question", subject: "none", conditional: true, neverPrompts: true },
    { id: "lsp", key: "lsp", subject: "none", conditional: true },
    { id: "plan_exit", key: "plan_exit", subject: "none", conditional: true, neverPrompts: true },
    { id: "execute", key: "execute", subject: "none", conditional: true, neverPrompts: true },
    { id: "invalid", key: "invalid", subject: "none", conditional: true, neverPrompts: true },
    { id: "list_mcp_resources", key: "read", subject: "name", conditional: true },
    { id: "list_mcp_resource_templates", key: "read", subject: "name", conditional: true },
    { id: "read_mcp_resource", key: "read", subject: "name", conditional: true },
  ],
  otherKeys: [
    "external_directory",
    "doom_loop",
    "list",
    "plan_enter",
    "todoread",
    "batch",
    "codesearch",
    "repo_clone",
    "repo_overview",
  ],
  renamedKeys: { write: "edit", patch: "edit", apply_patch: "edit", shell: "bash", subagent: "task" },
  renamedTools: { shell: "bash", subagent: "task", patch: "apply_patch" },
  shellTool: "bash",
  subagentTool: "task",
  matchesOutsidePathsAbsolutely: false,
  attachesMentionedFiles: true,
  listsRules: false,
  unenforcedSchema: {
    cause: "OpenCode 1.x does not apply the schema",
    advice:
      "Parse the arguments at the top of `execute` with `tool.schema.object(shape).parse(args)`, and use the result.",
  },
  askFunction: "context.ask",
  askParameter: "context",
  askStatement: (key, subject) =>
    `await context.ask({ permission: ${JSON.stringify(key)}, patterns: [${subject}], always: [], metadata: {} })`,
  ruleText: (key, pattern, action) =>
    pattern === "*"
      ? `${JSON.stringify(key)}: "${action}"`
      : `${JSON.stringify(key)}: { ${JSON.stringify(pattern)}: "${action}" }`,
}
