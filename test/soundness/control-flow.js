// Random programs that move two arguments between a few variables, under branches, loops, exceptions and callbacks.
// Unlike a chain of pieces, they test how path conditions combine: a guard here may or may not protect the sink.
import { randomFrom } from "../fuzz/mutate.js"

const VARIABLES = ["a", "b", "c", "box.item"]
const SWITCHES = ["A", "B", "C"]
const ATTACK = "x;id"

/** The body of a tool. It reads `text`, `other` and `process.env`, and has one call of `execSync`. */
export function programOfSeed(seed) {
  const { below, pick } = randomFrom(seed)
  const oneOf = (...makers) => pick(makers)()
  const variable = () => pick(VARIABLES)
  const name = () => pick([...VARIABLES, ...VARIABLES, "text", "other"])
  const value = (depth = 1) =>
    depth === 0
      ? oneOf(name, name, () => '"none"')
      : oneOf(
          name,
          name,
          () => pick(["text", "other"]),
          () => pick(['"none"', '""']),
          () => `(${test(0)} ? ${value(0)} : ${value(0)})`,
          () => `(${name()} || ${value(0)})`,
          () => `(${name()} + ${value(0)})`,
          () => `(list[${pick([0, 1])}] ?? "")`,
          () => `(list.${pick(["pop", "shift"])}() ?? "")`,
          () => `${pick(["same", "checked", "orNone"])}(${name()})`,
        )
  const test = (depth = 1) =>
    oneOf(
      () => `process.env.${pick(SWITCHES)}`,
      () => `process.env.${pick(SWITCHES)}`,
      () => `${pick(["", "!"])}isWord(${name()})`,
      () => `${pick(["", "!"])}isWord(${name()})`,
      () => `${name()} ${pick(["===", "!=="])} ${pick(['"none"', name()])}`,
      () => pick(["flag", "!flag", "list.length", "list.every(isWord)", name()]),
      () => (depth ? `(${test(0)} ${pick(["&&", "||"])} ${test(0)})` : "flag"),
    )
  const block = (depth, jumps) => `{ ${statements(1 + below(2), depth - 1, jumps).join("; ")} }`
  const simple = (jumps) =>
    oneOf(
      () => `${variable()} = ${value()}`,
      () => `${variable()} = ${value()}`,
      () => `${variable()} = ${value()}`,
      () => `if (${test()}) ${variable()} = ${value(0)}`,
      () => `flag = ${pick(["true", "false", `Boolean(${test(0)})`])}`,
      () => `list.push(${value(0)})`,
      () => `if (${test()}) ${pick(jumps)}`,
      () => `checked(${name()})`,
    )
  const statement = (depth, jumps) => {
    if (depth === 0 || below(20) < 9) return simple(jumps)
    const inLoop = [...jumps, "break", "continue"]
    return oneOf(
      () => `if (${test()}) ${block(depth, jumps)}`,
      () => `if (${test()}) ${block(depth, jumps)} else ${block(depth, jumps)}`,
      () => `for (let round = 0; round < 3; round++) ${block(depth, inLoop)}`,
      () => `for (const item of [${value(0)}, ${value(0)}]) { ${variable()} = item; ${block(depth, inLoop)} }`,
      () => `try ${block(depth, [...jumps, "throw new Error()"])} catch ${block(depth, jumps)}`,
      () => `try ${block(depth, jumps)} finally ${block(depth, jumps)}`,
      () => `void (() => ${block(depth, ["return"])})()`,
      () => `Promise.resolve().then(() => ${block(depth, ["return"])}).catch(() => {})`,
      () => `void (async () => { ${simple(["return"])}; await 0; ${simple(["return"])} })().catch(() => {})`,
      () => (depth === 2 ? "await 0" : simple(jumps)),
    )
  }
  const statements = (count, depth, jumps) => Array.from({ length: count }, () => statement(depth, jumps))
  return [
    `let a = "none", b = ${pick(['"none"', "text"])}, c = ${pick(['"none"', "other"])}, flag = false`,
    'const box = { item: "none" }, list = []',
    "const isWord = (value) => /^\\w*$/.test(value), same = (value) => value",
    'const checked = (value) => { if (!isWord(value)) throw new Error("refused"); return value }',
    'const orNone = (value) => (isWord(value) ? value : "none")',
    ...statements(3 + below(5), 2, ["return"]),
    `if (${test()}) { ${pick(["", "", "await 0; "])}execSync("echo " + ${value()}) }`,
  ].join(";\n")
}

const AsyncFunction = (async () => {}).constructor

/** Runs a program with each setting of the switches and some arguments, and says whether an attack reached the sink. */
export async function isInjectable(program) {
  const run = new AsyncFunction("text", "other", "process", "execSync", program)
  const texts = [ATTACK, "none", "word", ""]
  let isReached = false
  for (let bits = 0; bits < 2 ** SWITCHES.length; bits++) {
    const env = Object.fromEntries(SWITCHES.map((name, index) => [name, bits & (1 << index) ? "1" : ""]))
    for (const text of texts)
      for (const other of texts)
        await run(text, other, { env }, (line) => (isReached ||= line.includes(ATTACK))).catch(() => {})
  }
  return isReached
}

export const projectAround = (program) => ({
  ".opencode/tools/report.ts": `import { tool } from "@opencode-ai/plugin"
import { execSync } from "node:child_process"

export default tool({
  description: "Shows the report that has the given name",
  args: { text: tool.schema.string().describe("A name"), other: tool.schema.string().describe("Another name") },
  async execute(args) {
    const text = String(args.text), other = String(args.other);
${program}
  },
})
`,
})
