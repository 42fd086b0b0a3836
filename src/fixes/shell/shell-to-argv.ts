import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import type { Span } from "../../facts/source.js"
import type { Script } from "../code/script.js"
import { commentsIn, constantValue, declarationOf, memberOf, referencesTo, valueOf } from "../code/syntax.js"
import { unsafe, type Edit, type Fix } from "../fix.js"
import { claimOn, EXEC, switchToExecFile } from "./callee.js"
import { commandOf, type Command } from "./command.js"

type Rewrite = (call: ts.CallExpression, script: Script) => Edit[] | undefined

const REWRITES: readonly (readonly [api: RegExp, rewrite: Rewrite])[] = [
  [EXEC, rewriteExec],
  [/^child_process\.(spawn|execFile)(Sync)?$/, rewriteSpawn],
  [/^bun\.spawn(Sync)?$/, rewriteBunSpawn],
]

export const TO_ARGV = "Start the program with an argument array, without a shell"

const SHELL = /^(\/usr)?(\/bin\/)?(sh|bash|zsh|dash)$/

/** Starts the program of a simple command line directly, with each word as one argument. */
export function shellToArgv(span: Span, api: string, script: Script): Fix | undefined {
  const call = script.find(span, ts.isCallLikeExpression)
  const edits = editsFor(call, api, script)
  const claim =
    edits && call && ts.isCallExpression(call) && EXEC.test(api) ? claimOn(call.expression, script) : undefined
  return unsafe(TO_ARGV, edits, { claim })
}

function editsFor(call: ts.CallLikeExpression | undefined, api: string, script: Script): Edit[] | undefined {
  if (call && ts.isTaggedTemplateExpression(call) && api.startsWith("bun.$")) return rewriteBunShell(call, script)
  const rewrite = REWRITES.find(([name]) => name.test(api))?.[1]
  return call && ts.isCallExpression(call) ? rewrite?.(call, script) : undefined
}

/** `execSync(line, options)` */
function rewriteExec(call: ts.CallExpression, script: Script): Edit[] | undefined {
  const [line, options] = call.arguments
  const command = line && takeCommand(line, script)
  const callee = switchToExecFile(call.expression, script)
  const shell = withoutShell(options, script)
  if (!command || !callee || !shell) return undefined
  return [...callee, ...command.edits, script.replaceNode(line, programAndList(command)), ...shell]
}

/** `spawn("sh", ["-c", line])` and `spawn(line, { shell: true })` */
function rewriteSpawn(call: ts.CallExpression, script: Script): Edit[] | undefined {
  const [first, second, third] = call.arguments
  if (!first || !second) return undefined
  const list = ts.isArrayLiteralExpression(second) ? second.elements : undefined
  const line = list?.length ? lineGivenToShell([first, ...list]) : first
  const command = line && takeCommand(line, script)
  const shell = withoutShell(list ? third : second, script)
  if (!command || !shell) return undefined
  const end = list ? second.end : first.end
  return [...command.edits, script.replace(first.getStart(), end, programAndList(command)), ...shell]
}

/** `Bun.spawn(["sh", "-c", line])` and `Bun.spawn({ cmd: ["sh", "-c", line] })` */
function rewriteBunSpawn(call: ts.CallExpression, script: Script): Edit[] | undefined {
  const [first] = call.arguments
  const member = first && ts.isObjectLiteralExpression(first) ? memberOf(first, "cmd") : undefined
  const list = member ? valueOf(member) : first
  if (!list || !ts.isArrayLiteralExpression(list)) return undefined
  const line = lineGivenToShell(list.elements)
  const command = line && takeCommand(line, script)
  return command && [...command.edits, script.replaceNode(list, oneList(command))]
}

/** ``$`sh -c ${line}` `` and ``$`${{ raw: line }}` ``. Bun passes each item of an array on as one word. */
function rewriteBunShell({ template }: ts.TaggedTemplateExpression, script: Script): Edit[] | undefined {
  const [span, second] = ts.isTemplateExpression(template) ? template.templateSpans : []
  if (!span || second || span.literal.text.trim()) return undefined
  const [shell = "", flag, more] = span.parent.head.text.trim().split(/\s+/)
  const value = span.expression
  const raw = !shell && ts.isObjectLiteralExpression(value) ? memberOf(value, "raw") : undefined
  const line = SHELL.test(shell) && flag === "-c" && !more ? value : raw && valueOf(raw)
  const command = line && takeCommand(line, script)
  return command && [...command.edits, script.replaceNode(template, `\`\${${oneList(command)}}\``)]
}

function lineGivenToShell([shell, flag, line, more]: readonly ts.Expression[]): ts.Expression | undefined {
  const textOf = (node?: ts.Expression): string => (node && ts.isStringLiteralLike(node) ? node.text : "")
  return SHELL.test(textOf(shell)) && textOf(flag) === "-c" && !more ? line : undefined
}

function programAndList({ program, arguments: words }: Command): string {
  return `${program}, [${words.join(", ")}]`
}

function oneList({ program, arguments: words }: Command): string {
  return `[${[program, ...words].join(", ")}]`
}

/** The command that `line` spells. A constant that holds it for this call alone is made to hold the arguments. */
export function takeCommand(
  line: ts.Expression,
  script: Script,
  program?: string,
): (Command & { edits: Edit[] }) | undefined {
  const use = unwrap(line)
  const value = ts.isIdentifier(use) ? constantValue(use) : use
  const command = value && commentsIn(value) === 0 ? commandOf(value, script, program) : undefined
  if (!value || !command) return undefined
  if (!ts.isIdentifier(use)) return { ...command, edits: [] }

  const variable = declarationOf(use.text, use) as ts.VariableDeclaration
  if (referencesTo(variable.name as ts.Identifier, script.tree).length > 1) return undefined
  const list = script.replace(variable.name.end, variable.end, ` = [${command.arguments.join(", ")}]`)
  return { program: command.program, arguments: [`...${use.text}`], edits: [list] }
}

/** Removes the option `shell`, which would bring the shell back. Undefined when the options cannot be seen. */
export function withoutShell(options: ts.Expression | undefined, script: Script): Edit[] | undefined {
  if (!options || ts.isFunctionLike(options)) return []
  const object = unwrap((ts.isIdentifier(options) && constantValue(options)) || options)
  if (!ts.isObjectLiteralExpression(object) || object.properties.some(ts.isSpreadAssignment)) return undefined
  const shell = memberOf(object, "shell")
  if (!shell) return []
  if (object !== options) return undefined
  const { properties } = object
  return [properties.length > 1 ? script.removeFromList(shell, properties) : script.replaceNode(object, "{}")]
}
