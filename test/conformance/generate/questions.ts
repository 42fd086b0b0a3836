import type { Major } from "../harness/index.js"
import { MCP_TOOLS } from "../harness/mock.js"
import type { Random } from "./random.js"

/** A call, as the linter is asked about it and as the model makes it. */
export interface Question {
  readonly tool: string
  readonly input: string
  readonly args: object
}

/** All of these really run, so none does more than print or touch a scratch file. */
const COMMANDS = [
  "echo a",
  "echo ab",
  "echo",
  "git status",
  "git status --short",
  "pwd",
  "touch t",
  "wc -l /dev/null",
  "A=1 echo a",
  "echo a > f",
  "7",
  "cat ../../outside/o.txt",
  "cat ~/notes/n.txt",
  "cd .",
  "export A=1",
  "'echo' a",
]
const JOINS = [" && ", "; ", " | ", " || ", "\n"]
const PATHS = [
  "src/a.ts",
  "./src/b/c.ts",
  ".env",
  "api/.env",
  ".env.local",
  ".env.example",
  "docs/a.md",
  "README.md",
  "42",
  "../up.txt",
  "$ROOT/outside/o.txt",
  "$ROOT/home/notes/n.txt",
  ".opencode/plans/p.md",
]

function commandLine(random: Random) {
  const command = () => random.pick(COMMANDS)
  const forms = [
    command,
    command,
    () => command() + random.pick(JOINS) + command(),
    () => command() + random.pick(JOINS) + command() + random.pick(JOINS) + command(),
    () => `echo "$(${command()})"`,
    () => `(${command()}) > f`,
    () => `for i in 1; do ${command()}; done`,
  ]
  return random.pick(forms)()
}

export function generateQuestions(
  major: Major,
  random: Random,
  available: { custom: string[]; mcp: boolean; agents: string[] },
) {
  const pathField = major === 1 ? "filePath" : "path"
  const ask = (tool: string, field: string, input: string, more = {}): Question => ({
    tool,
    input,
    args: available.custom.includes(tool) ? { value: input } : { [field]: input, ...more },
  })
  const subagent = () =>
    major === 1
      ? ask("task", "subagent_type", random.pick(available.agents), { description: "d", prompt: "p" })
      : ask("subagent", "agent", random.pick(available.agents), { description: "d", prompt: "p" })
  const others = [
    () => ask("glob", "pattern", "*.ts", { path: "." }),
    () => ask("grep", "pattern", random.pick(["TODO", "secret"]), { path: ".", include: "*.ts" }),
    () => ask("webfetch", "url", "$MOCK/page", { format: "text", timeout: 30 }),
    subagent,
  ]
  const questions = [
    ...random.times(3, 3, () => ask(major === 1 ? "bash" : "shell", "command", commandLine(random))),
    ...random.times(2, 2, () => ask("read", pathField, random.pick(PATHS))),
    ask("write", pathField, random.pick(PATHS), { content: "" }),
    random.pick(others)(),
    ...available.custom.map((id) => ask(id, "value", random.pick(["staging", "production", "1"]))),
    ...(available.mcp ? [ask(`tracker_${random.pick(MCP_TOOLS)}`, "value", "x")] : []),
  ]
  // The same call three times over would raise OpenCode's prompt about loops.
  return [...new Map(questions.map((question) => [`${question.tool} ${question.input}`, question])).values()]
}
