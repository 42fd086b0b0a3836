// Makes the fuzzer's nth input: a fixture, and the texts that take the place of its files.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { mutateCode, mutateTokens, piecesOf, randomFrom } from "./mutate.js"

const ROOT = join(import.meta.dirname, "../..")
const FIXTURES = join(ROOT, "fixtures")
const TWINS = join(ROOT, "test/flow/twins")

const files = readdirSync(FIXTURES, { recursive: true })
  .filter((path) => /[\\/].*\.(?:ts|jsonc?|md|yaml)$/.test(path))
  .sort()
  .map((path) => ({ cwd: join(FIXTURES, path.split(/[\\/]/)[0]), path: join(FIXTURES, path) }))
  .map((file) => ({ ...file, text: readFileSync(file.path, "utf8") }))
const scripts = files.filter(({ path }) => path.endsWith(".ts"))
const configs = files.filter(({ path }) => !path.endsWith(".ts"))

/** The statements of the flow tests, each in a tool of its own. Between them they reach every sink and guard. */
const twins = readdirSync(TWINS).flatMap((name) => {
  const [prelude, ...groups] = readFileSync(join(TWINS, name), "utf8").split(/^# .*\n/m)
  const bodies = groups.flatMap((group) => group.match(/(?<=^[\w -]+: ).*(?:\n .*)*/gm) ?? [])
  return bodies.map((body) => ({
    cwd: join(FIXTURES, "hardened"),
    path: join(FIXTURES, "hardened/.opencode/tools/history.ts"),
    text: `import { tool } from "@opencode-ai/plugin"\n${prelude}
      const shape = { text: tool.schema.string().min(1), list: tool.schema.array(tool.schema.string()) }
      export default tool({ description: "Takes text", args: shape, async execute(args, context) {
        let text = args.text, other = String(args.other);\n${body}\nreturn "done" } })`,
  }))
})

const pieces = [...scripts, ...twins.filter((_, index) => index % 4 === 0)].map(({ text }) => piecesOf(text))
const pool = {
  statements: pieces.flatMap((each) => each.statements),
  expressions: pieces.flatMap((each) => each.expressions),
}

const PATTERN_PARTS = [
  "*",
  "*",
  "?",
  " ",
  " *",
  "/",
  "**/",
  "\\",
  "a",
  "git",
  "push",
  "rm",
  ".env",
  "~/",
  "../",
  "$(",
  ";",
  "'",
  "😀",
]

function patternConfig({ below, pick }) {
  const pattern = () => Array.from({ length: below(pick([4, 8, 40])) }, () => pick(PATTERN_PARTS)).join("")
  const rules = () =>
    Object.fromEntries(Array.from({ length: below(8) }, () => [pattern(), pick(["allow", "ask", "deny"])]))
  const permission = () => ({
    bash: rules(),
    [pick(["read", "edit", "external_directory", "task"])]: rules(),
    [pattern()]: rules(),
  })
  return JSON.stringify({ permission: permission(), agent: { plan: { permission: permission() } } })
}

const KINDS = [
  ["evaluator", twins, (text, random) => mutateCode(text, pool, random)],
  ["evaluator", twins, (text, random) => mutateCode(text, pool, random)],
  [
    "evaluator",
    scripts,
    (text, random) => (random.below(4) ? mutateCode(text, pool, random) : mutateTokens(text, random)),
  ],
  ["config readers", configs, mutateTokens],
  [
    "pattern matcher",
    configs.filter(({ path }) => path.endsWith("opencode.json")),
    (_, random) => patternConfig(random),
  ],
]

export function inputNumbered(number) {
  const random = randomFrom(number)
  const [target, seeds, mutate] = KINDS[number % KINDS.length]
  const { cwd, path, text } = random.pick(seeds)
  return { target, cwd, path, text: mutate(text, random), opencode: random.pick(["auto", "auto", "both"]) }
}
