// The generated projects. The same arguments always give the same files.
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

const range = (length) => Array.from({ length }, (_, index) => index)

export function writeProject(root, files) {
  mkdirSync(join(root, ".git"), { recursive: true })
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
  return root
}

/** A tool of 100 lines with a guard, a process, a file and a report. Every tenth has a shell injection. */
const toolFile = (number) => `import { execFileSync, execSync } from "node:child_process"
import { readFile } from "node:fs/promises"
import path from "node:path"
import { tool } from "@opencode-ai/plugin"

interface Entry {
  author: string
  subject: string
  added: number
  removed: number
}

interface Totals {
  commits: number
  added: number
  removed: number
}

const FORMATS = ["short", "full"]
const BRANCH = /^[a-z][\\w/-]*$/
const MAX_ENTRIES = ${20 + (number % 50)}

/** Keeps a file name inside the folder of reports. */
function reportFile(root: string, name: string): string {
  const folder = path.join(root, "reports-${number}")
  const file = path.resolve(folder, name)
  if (!file.startsWith(folder + path.sep)) {
    throw new Error("The file is outside the folder of reports")
  }
  return file
}

/** Reads one line of the log. */
function parseEntry(line: string): Entry {
  const [author, subject, added, removed] = line.split("\\t")
  return {
    author: author.trim(),
    subject: subject ?? "",
    added: Number(added),
    removed: Number(removed),
  }
}

function sum(entries: Entry[]): Totals {
  const totals: Totals = { commits: 0, added: 0, removed: 0 }
  for (const entry of entries) {
    totals.commits += 1
    totals.added += entry.added
    totals.removed += entry.removed
  }
  return totals
}

function render(entries: Entry[], format: string): string {
  const { commits, added, removed } = sum(entries)
  const lines = [\`\${commits} commits, +\${added} -\${removed}\`]
  if (format === "full") {
    lines.push(...entries.map((entry) => \`\${entry.author}: \${entry.subject}\`))
  }
  return lines.join("\\n")
}

export default tool({
  description: "Summarises the recent commits of area ${number} on one branch",
  args: {
    branch: tool.schema.string().describe("Name of a local branch"),
    author: tool.schema.string().optional().describe("Only this author's commits"),
    format: tool.schema.enum(["short", "full"]).describe("How much to show"),
    heading: tool.schema.string().optional().describe("A file to put first"),
  },
  async execute(args, context) {
    if (!BRANCH.test(args.branch)) {
      return "That is not a branch name"
    }
    if (!FORMATS.includes(args.format)) {
      return \`Choose one of \${FORMATS.join(", ")}\`
    }

    const words = ["log", "--format=%an%x09%s", \`--max-count=\${MAX_ENTRIES}\`]
    if (args.author) {
      words.push(\`--author=\${args.author}\`)
    }
    words.push(args.branch, "--", "area-${number}")

    let log: string
    try {
      const options = { cwd: context.worktree, encoding: "utf8" } as const
      log = ${number % 10 ? 'execFileSync("git", words, options)' : 'execSync(`git ${words.join(" ")}`, options)'}
    } catch (error) {
      return \`git failed: \${error}\`
    }

    const entries = log.split("\\n").filter(Boolean).map(parseEntry)
    if (!args.heading) {
      return render(entries, args.format)
    }
    const heading = await readFile(reportFile(context.directory, args.heading), "utf8")
    return heading + render(entries, args.format)
  },
})
`

/** `count` tool files, in projects of `perProject` each. */
export function manyTools(count, perProject = count) {
  const folderOf = (number) => (perProject < count ? `project-${Math.floor(number / perProject)}/` : "")
  return Object.fromEntries(
    range(count).map((number) => [`${folderOf(number)}.opencode/tools/area${number}.ts`, toolFile(number)]),
  )
}

/** Each has two fixes to plan: an argument array, and a schema to enforce. */
export function flawedToolsInOneFile(count) {
  const tools = range(count).map(
    (number) => `export const area${number} = tool({
  description: "Lists the commits of area ${number}",
  args: {
    author: tool.schema.string().describe("Name of the author"),
    target: tool.schema.enum(["build", "test"]).describe("What to make"),
  },
  async execute(args) {
    execSync(\`make \${args.target}\`)
    return execSync(\`git log --author="\${args.author}" area-${number}\`).toString()
  },
})
`,
  )
  const imports = 'import { execSync } from "node:child_process"\nimport { tool } from "@opencode-ai/plugin"\n'
  return { ".opencode/tools/log.ts": [imports, ...tools].join("\n") }
}

export function manyRules(count) {
  const actions = ["allow", "ask", "deny"]
  const commands = range(count / 2).map((number) => [`task${number % 40} step${number} *`, actions[number % 3]])
  const paths = range(count / 2).map((number) => [`packages/area${number}/*.ts`, actions[number % 3]])
  const withDefault = (rules) => Object.fromEntries([["*", "ask"], ...rules.slice(1)])
  return {
    "opencode.json": JSON.stringify({ permission: { bash: withDefault(commands), edit: withDefault(paths) } }, null, 2),
  }
}

const oneTool = (helpers, body) => ({
  ".opencode/tools/deep.ts": `import { execSync } from "node:child_process"
import { tool } from "@opencode-ai/plugin"
${helpers.join("\n")}
export default tool({
  description: "Builds the project with the chosen settings",
  args: { settings: tool.schema.record(tool.schema.string(), tool.schema.string()).describe("Settings by name") },
  async execute({ settings }) {
    ${body.join("\n    ")}
  },
})
`,
})

export function manyBranches(count) {
  const branches = range(count).map(
    (number) => `if (settings.name${number}) command += \` --name${number}=\${settings.name${number}}\``,
  )
  return oneTool([], ['let command = "make"', ...branches, "return execSync(command).toString()"])
}

export function deepHelpers(depth) {
  const helpers = range(depth).map(
    (level) => `const step${level} = (text) => step${level + 1}(text + "a") + step${level + 1}(text + "b")`,
  )
  return oneTool(
    [...helpers, `const step${depth} = (text) => execSync(\`make \${text}\`).toString()`],
    ["return step0(settings.target)"],
  )
}

const PROSE = `Check the settings before you change them, and never print a token or the contents of .env.
Run the tests, and tell the user which of them failed. Do not hide a warning.
`.repeat(10)

/** As many skills as commands, each of about 1.5 kB. */
export function manySkillsAndCommands(count) {
  const pairs = Array.from({ length: count }, (_, number) => [
    [`.opencode/skills/s${number}/SKILL.md`, `---\nname: s${number}\ndescription: Does step ${number}\n---\n${PROSE}`],
    [
      `.opencode/commands/c${number}.md`,
      `---\ndescription: Does step ${number}\n---\n!\`git log -${number} | head\`\n${PROSE}`,
    ],
  ])
  return Object.fromEntries(pairs.flat())
}
