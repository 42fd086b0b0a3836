import { describe, expect, it } from "vitest"
import { fixFiles, IMPORT, TOOL } from "../fixes/support.js"
import { useOpenCode, type Texts } from "./harness/index.js"

/** What each attack does, and all that it does: it makes this empty file in the project. */
const MARKER = "marker"

const toolWith = (schema: string, expression: string) => ({
  [TOOL]: `${IMPORT}
import { execSync } from "node:child_process"

export default tool({
  description: "Prints a greeting",
  args: { word: tool.schema.${schema}.describe("Whom to greet") },
  async execute(args, context) {
    const cwd = context.directory
    return ${expression}
  },
})
`,
})

const GREET = "execSync(`echo hello ${args.word}`, { cwd }).toString()"
const CHAINED = `world; touch ${MARKER}`

interface Proof {
  readonly flaw: string
  readonly rule: string
  readonly files: Texts
  readonly attack: unknown
  /** The argument of the ordinary call. */
  readonly word?: string
  readonly unsafe: boolean
}

const PROOFS: Proof[] = [
  {
    flaw: "an enum that nothing enforces",
    rule: "unvalidated-args",
    files: toolWith('enum(["world"])', GREET),
    attack: CHAINED,
    unsafe: false,
  },
  {
    flaw: "a raw object in Bun's $",
    rule: "unvalidated-args",
    files: toolWith("string()", "Bun.$`echo hello ${args.word}`.cwd(cwd).text()"),
    attack: { raw: CHAINED },
    unsafe: false,
  },
  {
    flaw: "a shell string",
    rule: "shell-injection",
    files: toolWith("string()", GREET),
    attack: CHAINED,
    unsafe: true,
  },
  {
    flaw: "sh -c in Bun's $",
    rule: "shell-injection",
    files: toolWith("string()", "Bun.$`sh -c ${`echo hello ${args.word}`}`.cwd(cwd).text()"),
    attack: CHAINED,
    unsafe: true,
  },
  {
    flaw: "an ask rule that never prompts",
    rule: "ineffective-permission",
    files: { ...toolWith("string()", GREET), "opencode.json": '{ "permission": { "run": "ask" } }' },
    attack: CHAINED,
    unsafe: true,
  },
  {
    flaw: "a tool that runs any command and that no rule names",
    rule: "ungated-tool",
    files: toolWith("string()", "execSync(args.word, { cwd }).toString()"),
    word: "echo hello world",
    attack: `touch ${MARKER}`,
    unsafe: true,
  },
]

describe("the security fixes, on the real OpenCode 1.x", () => {
  const open = useOpenCode(1)

  /** The user refuses any prompt for the attack, and grants one for the ordinary call. */
  async function tryOut(files: Texts, attack: unknown, word = "world") {
    const project = await open(files)
    const schema = (await project.tools()).find(({ name }) => name === "run")
    const ordinary = await project.call("run", { word })
    const { prompts } = await project.call("run", { word: attack }, { reply: "reject" })
    const attacked = project.has(MARKER)
    await project.close()
    return { schema, result: ordinary.result.trim(), attacked, shown: prompts.flatMap(({ subjects }) => subjects) }
  }

  it.each(PROOFS)(
    "stop the attack on $flaw, and keep the tool working",
    async ({ rule, files, attack, word, unsafe }) => {
      const before = await tryOut(files, attack, word)
      expect(before).toMatchObject({ schema: { name: "run" }, result: "hello world", attacked: true, shown: [] })

      const { changed } = fixFiles(files, [rule], { unsafe })
      const shown = changed[TOOL].includes("context.ask") ? [attack] : []
      expect(await tryOut({ ...files, ...changed }, attack, word)).toEqual({ ...before, attacked: false, shown })
    },
  )
})
