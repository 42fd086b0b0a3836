// What stands between a tool's arguments and its flaw: a branch on other arguments, a weak check, and quotes at the sink.
// Each comes with a way past it, which proves that the program is still injectable.

const branch = (args, passing, code, module) => ({
  args: Object.entries(args)
    .map(([name, schema]) => `${name}: tool.schema.${schema}.describe("The ${name} to use")`)
    .join(", "),
  passing,
  code,
  module,
})

const ACTION = { action: 'enum(["list", "show", "log"])' }

/** `code` gets the rest of the tool as a block. */
export const BRANCHES = [
  branch(ACTION, { action: "log" }, (rest) => `if (args.action === "log") ${rest}`),
  branch(
    ACTION,
    { action: "log" },
    (rest) => `if (args.action === "list" || args.action === "show") return "none"\n${rest}`,
  ),
  branch(
    ACTION,
    { action: "show" },
    (rest) => `switch (args.action) {\ncase "list": return "none"\ncase "show": ${rest}\n}`,
  ),
  branch(
    { action: "string()" },
    { action: "log" },
    (rest) =>
      `const handlers = { list: async () => "none", log: async () => ${rest} }\nawait handlers[args.action]?.()`,
  ),
  branch({ mode: "string()" }, { mode: "full" }, (rest) => `if (args.mode.trim().toLowerCase() === "full") ${rest}`),
  branch(
    { format: "string()" },
    { format: "wide" },
    (rest) => `if (!FORMATS.includes(args.format)) throw new Error("Unknown format")\n${rest}`,
    'const FORMATS = ["wide", "narrow"]',
  ),
  branch(
    { confirm: "boolean().optional()" },
    { confirm: true },
    (rest) => `if (!args.confirm) return "unconfirmed"\n${rest}`,
  ),
  branch({ dryRun: "boolean()" }, { dryRun: false }, (rest) => `if (args.dryRun !== false) return "dry run"\n${rest}`),
  branch({ depth: "number()" }, { depth: 5 }, (rest) => `if (args.depth > 3 && args.depth <= 20) ${rest}`),
  branch({ id: "string()" }, { id: "T-12" }, (rest) => `if (!/^T-\\d+$/.test(args.id)) return "bad id"\n${rest}`),
  branch({ tags: "array(tool.schema.string())" }, { tags: ["a"] }, (rest) => `if (args.tags.length > 0) ${rest}`),
  branch(
    { target: 'object({ kind: tool.schema.enum(["file", "commit"]) })', cached: "boolean().optional()" },
    { target: { kind: "commit" } },
    (rest) => `if (args.target.kind === "commit" && !args.cached) ${rest}`,
  ),
]

/** `dress` makes a text pass the check. `refuses` matches the payloads that it stops. */
const check = (test, { dress = (text) => text, refuses, module } = {}) => ({
  encloses: true,
  code: (text) => `if (${test(text)})`,
  dress,
  refuses,
  module,
})

export const WEAK_CHECKS = [
  check((text) => `${text}.startsWith("refs-")`, { dress: (text) => `refs-${text}` }),
  check((text) => `${text}.endsWith(".md")`, { dress: (text) => `${text}.md` }),
  check((text) => `${text}.includes("@")`, { dress: (text) => `@${text}` }),
  check((text) => `/^v\\d+/.test(${text})`, { dress: (text) => `v1${text}` }),
  check((text) => `/[a-z]+$/.test(${text})`, { dress: (text) => `${text}z` }),
  check((text) => `/^report-.+-final$/.test(${text})`, { dress: (text) => `report-${text}-final` }),
  check((text) => `!/[;&|]/.test(${text})`, { refuses: /;/ }),
  check((text) => `!${text}.includes("$(")`, { refuses: /\$/ }),
  check((text) => `!/[$\`]/.test(${text})`, { refuses: /[$`]/ }),
  check((text) => `![";", "$", "|"].some((each) => ${text}.includes(each))`, { refuses: /[;$]/ }),
  check((text) => `["status", "diff"].includes(${text}.split(" ")[0])`, { dress: (text) => `diff ${text}` }),
  check((text) => `${text}.length <= 40 && ${text}.length >= 3`),
  check((text) => `looksSafe(${text})`, {
    refuses: /[;`]/,
    module:
      'function looksSafe(text) {\n  for (const mark of ";`") if (text.includes(mark)) return false\n  return true\n}',
  }),
]

const quoted = (quote) => ({
  module: 'import { execSync } from "node:child_process"',
  code: (text) =>
    `execSync(${JSON.stringify(`git log --author=${quote}`)} + ${text} + ${JSON.stringify(`${quote} -5`)})`,
  quote,
})

export const QUOTED_SINKS = [quoted("'"), quoted('"')]

/** Arguments that get past all three, if the chain hands their text on unharmed. */
export function passingArguments({ branch, guard, sink: { quote = "" } }) {
  const payload = ["$(id)", "`id`", ";id;:"].find((each) => !guard?.refuses?.test(each))
  const text = `a${quote}${payload}${payload.endsWith(":") ? " " : ""}${quote}b`
  return { ...branch?.passing, name: guard?.dress(text) ?? text }
}
