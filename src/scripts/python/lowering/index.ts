import type { ts } from "ts-morph"
import { emptySource } from "../../../evaluate/parse.js"
import type { Note } from "../../../facts/source.js"
import { remember } from "../../../util/remember.js"
import type { ScriptFile } from "../../front-end.js"
import { InvalidSyntax, parsePython } from "../syntax/parse.js"
import type { Syntax } from "../syntax/tree.js"
import { expression } from "./expressions.js"
import { Names } from "./names.js"
import { placed } from "./nodes.js"
import { statements } from "./statements.js"

/** A Python file in the evaluator's syntax. */
export interface Program {
  /** It holds the Python text, which the places of the nodes refer to. */
  readonly source: ts.SourceFile
  readonly statements: readonly ts.Statement[]
  /** The module's own variables. */
  readonly bound: ReadonlySet<string>
  /** Every name in the file. One that the file never binds is a built-in, or comes from `import *`. */
  readonly mentioned: ReadonlySet<string>
  readonly importsAll: boolean
}

function survey(root: Syntax): Pick<Program, "mentioned" | "importsAll"> {
  const mentioned = new Set<string>()
  let importsAll = false
  const pending = [root]
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === "VariableName") mentioned.add(node.text)
    importsAll ||= node.type === "ImportStatement" && node.children.at(-1)?.type === "*"
    for (const child of node.children) pending.push(child)
  }
  return { mentioned, importsAll }
}

function lower({ path, text }: ScriptFile): Program | Note {
  try {
    const root = parsePython(text)
    const names = new Names({ expression, statements }, "module")
    const source = Object.assign(emptySource(path), { text })
    return { source, statements: names.body(root).map(placed), bound: names.bound, ...survey(root) }
  } catch (error) {
    if (!(error instanceof InvalidSyntax) && !(error instanceof RangeError)) throw error
    const start = error instanceof InvalidSyntax ? error.at : 0
    const message = error instanceof InvalidSyntax ? "it has a syntax error" : "its code is nested too deeply to parse"
    return { span: { file: path, start, end: start }, message }
  }
}

const programs = new WeakMap<ScriptFile, Program | Note>()

/** The program in a file, or a note that says why there is none. */
export const programIn = (file: ScriptFile): Program | Note => remember(programs, file, () => lower(file))
