import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { unusedName, type Script } from "../code/script.js"
import { commentsIn, declarationOf, usesOf, withWrappers, type Declaration } from "../code/syntax.js"
import type { Edit } from "../fix.js"
import { callsOf, type Callable } from "../flow/calls.js"
import { itemsOf, outlineOf } from "../flow/text.js"
import { isTypeScript } from "../helpers/declare.js"
import { switchToExecFile } from "./callee.js"
import { takeCommand, withoutShell } from "./shell-to-argv.js"
import { splitCommand } from "./words.js"

/** Each finding carries the edits of all the calls, so with more of them a report would grow as their square. */
const MAX_CALLS = 50

/**
 * Makes a helper such as `run(command)` take a program and an argument array, and rewrites every call of it. A helper
 * that adds the program itself, as in ``execSync(`git ${command}`)``, takes only the array. `importers` gives all the
 * files that can call an exported helper, or nothing where that is not known.
 */
export function argvThroughHelper(
  exec: ts.CallExpression,
  script: Script,
  importers: (name: string) => readonly Script[] | undefined,
): Edit[] | undefined {
  const [line, options] = exec.arguments
  const items = line ? itemsOf(line) : []
  const use = items.at(-1)?.value
  const parameter = use && ts.isIdentifier(use) ? declarationOf(use.text, use) : undefined
  if (!line || !parameter || !ts.isParameter(parameter) || parameter.initializer || parameter.dotDotDotToken)
    return undefined
  const lead = outlineOf(items.slice(0, -1))
  const prefix = /^[^\uFFFC]+ $/.test(lead) ? splitCommand([lead]) : undefined
  const calls = allCallsOf(parameter.parent, script, importers)
  const callee = switchToExecFile(exec.expression, script)
  const shell = withoutShell(options, script)
  if ((lead && !prefix) || !calls || calls.length > MAX_CALLS || !callee || !shell || usesOf(parameter).length > 1)
    return undefined

  const index = parameter.parent.parameters.indexOf(parameter)
  const rewritten = calls.map(([call, caller]) => {
    const argument = call.arguments[index]
    const command = argument && commentsIn(argument) === 0 ? takeCommand(argument, caller, prefix?.program) : undefined
    const list = `[${command?.arguments.join(", ")}]`
    return (
      command &&
      argument && [...command.edits, caller.replaceNode(argument, prefix ? list : `${command.program}, ${list}`)]
    )
  })
  if (!rewritten.every((edits) => edits !== undefined)) return undefined

  const typed = (name: string, type: string): string => (isTypeScript(script.file) ? `${name}: ${type}` : name)
  const words = parameter.name.getText() === "args" ? "args" : unusedName(parameter.parent, ["args", "argv", "words"])
  const program = unusedName(parameter.parent, ["program", "executable"])
  const parameters = [...(prefix ? [] : [typed(program, "string")]), typed(words, "string[]")].join(", ")
  const fixed =
    prefix?.words.map((word) => script.quote(word.filter((part) => typeof part === "string").join(""))) ?? []
  const list = fixed.length > 0 ? `[${fixed.join(", ")}, ...${words}]` : words
  const isBare =
    parameter.parent.getStart() === parameter.getStart() ||
    /async\s+$/.test(script.text.slice(parameter.parent.getStart(), parameter.getStart()))
  return [
    ...callee,
    ...shell,
    ...rewritten.flat(),
    script.replaceNode(parameter, isBare ? `(${parameters})` : parameters),
    script.replaceNode(line, `${prefix ? script.quote(prefix.program) : program}, ${list}`),
  ]
}

/** Undefined when the function is also used in another way than by calling it, as its signature then has to stay. */
function allCallsOf(
  helper: Callable,
  script: Script,
  importers: (name: string) => readonly Script[] | undefined,
): (readonly [ts.CallExpression, Script])[] | undefined {
  const owner = ts.isFunctionDeclaration(helper) ? helper : withWrappers(helper).parent
  const isNamed = ts.isFunctionDeclaration(owner) || (ts.isVariableDeclaration(owner) && !owner.type)
  if (!isNamed || !owner.name) return undefined
  const name = owner.name.getText()
  const flags = ts.getCombinedModifierFlags(owner)
  const others = flags & ts.ModifierFlags.Export ? importers(name) : []
  if (!others || flags & ts.ModifierFlags.Default) return undefined
  const calls = [script, ...others].map((caller) => {
    const found = callsOf(helper, caller === script ? [script] : [caller, script]).filter(
      (call) => call.getSourceFile() === caller.tree,
    )
    const binding: Declaration | undefined = caller === script ? owner : declarationOf(name, caller.tree)
    const isOnlyCalled =
      binding &&
      usesOf(binding).length === found.length &&
      found.every((call) => ts.isIdentifier(unwrap(call.expression)))
    return isOnlyCalled ? found.map((call) => [call, caller] as const) : undefined
  })
  return calls.every((each) => each !== undefined) ? calls.flat() : undefined
}
