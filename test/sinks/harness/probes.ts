import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

/** One call of a real program or library. In a file of `probes/`, it is a `# title` and one `key: text` a line. */
export interface Probe {
  readonly title: string
  /** What the linter must report. With `clean`, the attack must fail as the code stands. */
  readonly rule: string
  readonly imports?: string
  /** A shell line that prepares the project. */
  readonly setup?: string
  /** The body of `execute`, in which `value` is the model's text. It ends in its only `return`. */
  readonly code: string
  readonly attack: string
  readonly normal: string
  /** Text that the normal call prints, or that a mock host logs for it. */
  readonly gives: string
  /**
   * For advice that asks for a rewrite: the words that ask for it, and the code that follows them. In `fixes.txt`,
   * `mended` is a piece of what `--fix` writes.
   */
  readonly told?: string
  readonly mended?: string
}

const SUITE = join(import.meta.dirname, "..")

function parse(section: string) {
  const [title, ...lines] = section.trim().split("\n")
  return { title, ...Object.fromEntries(lines.map((line) => line.split(/: (.*)/s))) } as Probe
}

/** The probes of a file, by its path from the suite's folder. */
export const probesIn = (file: string) => readFileSync(join(SUITE, file), "utf8").split(/^# /m).slice(1).map(parse)

export const probesByFile = () =>
  readdirSync(join(SUITE, "probes")).map((file) => [file, probesIn(`probes/${file}`)] as const)

export const toolFile = ({ imports = "" }: Probe, code: string) => `import { tool } from "@opencode-ai/plugin"
import { spawnSync } from "node:child_process"
import path from "node:path"
${imports}

const HOST = "127.0.0.1"
const API = "http://127.0.0.1"
const headers = { authorization: "Bearer dummy" }
const root = path.resolve("notes")

function run(program, words, options) {
  const { stdout, stderr } = spawnSync(program, words, { encoding: "utf8", timeout: 20_000, ...options })
  return stdout + stderr
}

export default tool({
  description: "Makes one call with the text that it is given",
  args: { text: tool.schema.string().describe("Any text") },
  async execute(args) {
    let value = String(args.text);
    ${code}
  },
})
`
