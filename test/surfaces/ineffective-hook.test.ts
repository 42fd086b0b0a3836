import { describe, expect, test } from "vitest"
import { lintFiles } from "../support/index.js"
import { after, before, before2, local, onEvent, outcome, plugin, setup } from "./support.js"

const [ERROR, WARNING] = [["error ineffective-hook"], ["warning ineffective-hook"]]
const IS_BAD = 'input.tool === "bash" && output.args.command.includes("rm ")'
const THROW = 'throw new Error("Blocked")'

describe("on 1.x", () => {
  test.each([
    ["returns false", before(`if (${IS_BAD}) return false`), ERROR],
    ["returns a verdict", before(`if (${IS_BAD}) return { decision: "deny" }`), ERROR],
    ["returns an error", before(`if (${IS_BAD}) return new Error("Blocked")`), ERROR],
    ["sets a flag", before(`if (${IS_BAD}) output.abort = "no"`), ERROR],
    ["catches its own throw", before(`try { if (${IS_BAD}) ${THROW} } catch (error) { console.log(error) }`), ERROR],
    ["reads the first parameter", before(`const { args } = input; if (args?.command?.includes("rm")) ${THROW}`), ERROR],
    ["logs the first parameter", before("console.log(input.args)"), WARNING],
    ["waits for `Bash`", before(`if (input.tool === "Bash" && /rm/.test(output.args.command)) ${THROW}`), ERROR],
    ["waits for `shell`", before(`if (["shell"].includes(input.tool)) ${THROW}`), ERROR],
    ["waits for `mcp__`", before(`if (input.tool === "mcp__db__drop") ${THROW}`), ERROR],
    [
      "reads `file_path`",
      before(`if (input.tool === "read" && output.args.file_path?.endsWith(".env")) ${THROW}`),
      ERROR,
    ],
    ["reads a bare `command`", before(`if (output.command?.includes("rm")) ${THROW}`), ERROR],
    ["matches `Edit|Write`", before(`if (/^(Edit|Write)$/.test(input.tool)) ${THROW}`), ERROR],
    ["waits for `write_file`", before(`if (input.tool === "write_file") ${THROW}`), ERROR],
    ["nests a verdict", before('return { hookSpecificOutput: { permissionDecision: "deny" } }'), ERROR],
    ["returns the redacted text", after('return output.output.replace(/k-\\w+/g, "")'), WARNING],
    ["reads `toolName`", before(`if (input.toolName === "bash") ${THROW}`), ERROR],
    ["reads `parameters`", before(`if (input.parameters?.command) ${THROW}`), ERROR],
    ["only logs", before(`if (${IS_BAD}) { console.error("Blocked: rm"); return }`), ERROR],
    [
      "does not await",
      before("check(output.args)", `async function check(args) { if (args.command) ${THROW} }`),
      ERROR,
    ],
    [
      "throws in `forEach`",
      before(`["rm"].forEach(async (bad) => { if (output.args.command === bad) ${THROW} })`),
      ERROR,
    ],
    ["throws afterwards", after(`if (input.args.command === "rm") ${THROW}`), ERROR],
    [
      "reassigns its parameter",
      plugin('"tool.execute.before": (_, { args }) => { args = { command: "true" } }'),
      WARNING,
    ],
    ["replaces the arguments", before('output.args = { ...output.args, command: "true" }'), WARNING],
    ["returns new arguments", before('return { args: { command: "true" } }'), WARNING],
    ["nests its name", plugin(`tool: { execute: { before: async () => { ${THROW} } } }`), ERROR],
    ["is under `hooks`", plugin(`hooks: { "tool.execute.after": async () => {} }`), WARNING],
    ["has a misspelt name", plugin(`"tool.execute.befor": async () => { ${THROW} }`), ERROR],
    ["has another client's name", plugin(`PreToolUse: async () => ({ block: true })`), ERROR],
    ["has an event's name", plugin(`"session.idle": async () => {}`), WARNING],
    ["allows in `permission.ask`", plugin(`"permission.ask": async (_, out) => { out.status = "allow" }`), WARNING],
    ["throws from an event", onEvent(`if (event.type === "permission.asked") ${THROW}`), ERROR],
    ["deletes a variable", plugin(`"shell.env": async (_, output) => { delete output.env.TOKEN }`), ERROR],
    ["reads the second parameter afterwards", after("console.log(output.args?.filePath)"), WARNING],
    ["returns a new result", after('return { output: "hidden" }'), WARNING],
    [
      "does not redact MCP results",
      { ...after('output.output = output.output?.replace(/k-\\w+/g, "[redacted]")'), ...local("./x") },
      WARNING,
    ],
  ])("reports a hook that %s", (_, files, expected) => expect(outcome(files)).toEqual(expected))

  test.each([
    ["throws", before(`if (${IS_BAD}) ${THROW}`)],
    [
      "throws in a helper",
      before("check(output.args)", `function check({ command }) { if (/rm/.test(command)) ${THROW} }`),
    ],
    ["throws again", before(`try { if (${IS_BAD}) ${THROW} } catch (error) { console.log(error); throw error }`)],
    ["catches a failure", before('try { if (!output.args) throw new Error("No arguments") } catch {}')],
    ["spoils the call", before(`if (${IS_BAD}) { output.args.command = "echo no"; return { block: true } }`)],
    ["looks in both places", before(`const args = input.args || output.args; if (args.command === "rm") ${THROW}`)],
    ["prints its parameters", before("console.log(JSON.stringify(input), { ...input })")],
    ["ignores case", before(`if (input.tool.toLowerCase() === "Bash".toLowerCase()) ${THROW}`)],
    ["knows both names", before(`if (input.tool === "shell" || input.tool === "bash") ${THROW}`)],
    ["knows both spellings", before(`if ((output.args.file_path ?? output.args.filePath) === ".env") ${THROW}`)],
    ["checks every tool's `path`", before(`if (output.args.path?.startsWith("/")) ${THROW}`)],
    ["awaits", before("await check(output.args)", `async function check(args) { if (args.command) ${THROW} }`)],
    ["only warns", before(`if (${IS_BAD}) console.warn("Would have blocked rm")`)],
    ["tries two names", before(`if ((input.toolName ?? input.tool) === "bash") ${THROW}`)],
    ["withholds an output", after(`if (output.output.includes("KEY")) ${THROW}`)],
    ["returns its parameter", before("return output")],
    ["has a name that is new", plugin(`"experimental.session.later": async () => {}, name: "probe"`)],
    ["blanks a variable", plugin(`"shell.env": async (_, output) => { output.env.TOKEN = "" }`)],
    ["redacts", after('output.output = output.output.replace(/k-\\w+/g, "[redacted]")')],
    ["reads the first parameter afterwards", after("console.log(input.args.filePath)")],
  ])("passes a hook that %s", (_, files) => expect(outcome(files)).toEqual([]))

  test("a nested hook is not taken for a tool", () => {
    expect(lintFiles(plugin("tool: { execute: { before: async () => {} } }")).projects[0].tools).toEqual([])
  })
})

describe("on 2.x", () => {
  test.each([
    [before2(`if (e.tool === "task") ${THROW}`), ERROR],
    [before2(`if (e.tool === "subagent") ${THROW}`), []],
    [before2(`if (e.args?.command?.includes("rm")) ${THROW}`), ERROR],
    [before2(`if (e.tool === "read" && e.input.filePath?.endsWith(".env")) ${THROW}`), ERROR],
    [before2(`if (e.tool === "read" && e.input.path.endsWith(".env")) ${THROW}`), []],
    [before2('if (e.input.command === "rm") return { block: true }'), ERROR],
    [before2('e.input = { ...e.input, command: "true" }'), []],
    [setup(`await ctx.tool.hook("tool.execute.before", () => { ${THROW} })`), ERROR],
    [setup(`return { "tool.execute.before": () => { ${THROW} } }`), ERROR],
    [setup('await ctx.tool.hook("execute.after", (e) => { e.output = "hidden" })'), WARNING],
    [setup('await ctx.tool.hook("execute.after", (e) => { e.result = { content: "hidden" } })'), []],
    [setup('await ctx.session.hook("prompt", () => {}); return () => {}'), []],
  ])("judges %j", (files, expected) => expect(outcome(files, 2)).toEqual(expected))
})
