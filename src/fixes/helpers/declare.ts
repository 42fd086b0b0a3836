import { ts } from "ts-morph"
import { declaredImport } from "../code/imports.js"
import { unusedName, type Script } from "../code/script.js"
import { namesDeclaredBy } from "../code/syntax.js"
import type { Edit } from "../fix.js"
import { neededBy, SOURCES, type HelperName } from "./sources.js"

/** What a file calls a helper, and the edits that make it so. */
export interface Provision {
  readonly local: string
  readonly edits: readonly Edit[]
}

const TYPES = /: (?:string \| URL|string\[\]|string|unknown|boolean)/g

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file)

export const isModule = ({ tree }: Script): boolean =>
  tree.statements.some((statement) => ts.isImportDeclaration(statement) || /^export\b/.test(statement.getText()))

/** What is left of a function's body when its layout and the names that it was given are set aside. */
const essenceOf = (code: string): string =>
  code.slice(code.indexOf("{", code.indexOf("function"))).replace(/\w*[pP]ath\d*\.|[\s'"\d;,(){}]/g, "")

/** The name of the helper, if an earlier fix has put it into the file. A formatter may have gone over it since. */
export function declaredIn({ tree }: Script, name: HelperName): string | undefined {
  return tree.statements
    .filter(ts.isFunctionDeclaration)
    .find((each) => each.name?.text.startsWith(name) && essenceOf(each.getText()) === essenceOf(SOURCES[name]))?.name
    ?.text
}

/**
 * Declares a helper in `home`, in the manner of `model`, with the helpers and the import that it needs. In a module
 * that holds only helpers, they are exported and go at the end.
 */
export function declare(name: HelperName, home: Script, model: Script): Provision {
  const present = declaredIn(home, name)
  if (present) return { local: present, edits: [] }
  const isShared = home !== model
  const localOf = (each: HelperName): string => declaredIn(home, each) ?? unusedName(home.tree, [each])
  const missing = [...neededBy(name), name].filter((each) => !declaredIn(home, each))
  const path = missing.some((each) => SOURCES[each].includes(" path.")) ? pathModule(home, model) : undefined
  const functions = missing.map((each) => {
    const renamed = [each, ...neededBy(each)].reduce(
      (code, used) => code.replaceAll(`${used}(`, `${localOf(used)}(`),
      SOURCES[each].replace(/\bpath\.(?=\w)/g, `${path?.local}.`),
    )
    const code = isShared ? renamed.replace("\nfunction", "\nexport function") : renamed
    return inStyleOf(model, isTypeScript(home.file) ? code : code.replace(TYPES, ""))
  })
  const gap = model.newline.repeat(2)
  const code = functions.join(gap)
  if (home.text === "") {
    const text = [...(path?.statement ? [path.statement] : []), code].join(gap) + model.newline
    return { local: name, edits: [home.insert(0, text)] }
  }
  const edit = isShared ? home.insert(home.text.trimEnd().length, gap + code) : afterImports(home, code, gap)
  return { local: localOf(name), edits: [...(path?.statement ? [addImport(home, path.statement)] : []), edit] }
}

function inStyleOf(model: Script, code: string): string {
  return code
    .replace(/"([^"'\n]*)"/g, (_, text: string) => model.quote(text))
    .replace(/;$/gm, model.semicolon)
    .replace(/^(?: {2})+/gm, (indent) => model.indentUnit.repeat(indent.length / 2))
    .replaceAll("\n", model.newline)
}

/** The file's name for `node:path`, with the statement that imports it if there is none yet. */
function pathModule(home: Script, model: Script): { local: string; statement?: string } {
  const declared = namesDeclaredBy(home.tree)
  const present = declared.find(({ parent }) => declaredImport(parent as ts.NamedDeclaration) === "path")
  if (present) return { local: present.text }
  const local = declared.some(({ text }) => text === "path") ? unusedName(home.tree, ["nodePath"]) : "path"
  const from = quoteSpecifier(model, "node:path")
  const statement = isModule(model) ? `import ${local} from ${from}` : `const ${local} = require(${from})`
  return { local, statement: statement + model.semicolon }
}

/** The last of the imports, `require` calls and directives that the file starts with. */
function lastImport({ tree: { statements } }: Script): ts.Statement | undefined {
  const isHead = (statement: ts.Statement): boolean =>
    ts.isImportDeclaration(statement) || /^(?:["']use |(?:const|let|var)\s[^=]*=\s*require\()/.test(statement.getText())
  const end = statements.findIndex((statement) => !isHead(statement))
  return statements[(end < 0 ? statements.length : end) - 1]
}

/** In the quotes of the file's own imports, which may differ from those of its other strings. */
export function quoteSpecifier(script: Script, specifier: string): string {
  const quote = script.tree.statements.findLast(ts.isImportDeclaration)?.moduleSpecifier.getText().charAt(0)
  return quote ? quote + specifier + quote : script.quote(specifier)
}

export const addImport = (script: Script, statement: string): Edit => afterImports(script, statement, script.newline)

function afterImports(script: Script, code: string, gap: string): Edit {
  const last = lastImport(script)
  if (!last)
    return script.insert(
      script.startWithComments(script.tree.statements[0] ?? script.tree),
      code + script.newline.repeat(2),
    )
  const end = script.pastComments(last.end)
  const isLineEnd = script.skipBlanks(end) === script.lineEnd(end)
  const isCramped = gap !== script.newline && /^\r?\n\S/.test(script.text.slice(script.lineEnd(end)))
  return script.insert(end, gap + code + (isLineEnd && !isCramped ? "" : script.newline))
}
