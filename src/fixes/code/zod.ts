import { ts } from "ts-morph"
import type { Edit } from "../fix.js"
import { declaredImport, importedName } from "./imports.js"
import { unusedName, type Script } from "./script.js"
import { declarationOf, descendants, namesDeclaredBy, oncePerNode, type Declaration } from "./syntax.js"

export const PLUGIN_PACKAGE = "@opencode-ai/plugin"

/** The imports from which zod 4 can be reached, with the rest of the way there. */
const ROUTES: Readonly<Record<string, string>> = {
  [PLUGIN_PACKAGE]: ".tool.schema",
  [`${PLUGIN_PACKAGE}.tool`]: ".schema",
  [`${PLUGIN_PACKAGE}.tool.schema`]: "",
  [`${PLUGIN_PACKAGE}/tool`]: ".tool.schema",
  [`${PLUGIN_PACKAGE}/tool.tool`]: ".schema",
  [`${PLUGIN_PACKAGE}/tool.tool.schema`]: "",
  zod: "",
  "zod.z": "",
  "zod/v4": "",
  "zod/v4.z": "",
}

export interface Zod {
  /** Such as `tool.schema` or `z`. */
  readonly name: string
  /** The import that it needs, if the file has none. */
  readonly edits: readonly Edit[]
}

/** How to name zod where `schema` stands: as the schema does, else as the file does, else by a new import. */
export function zodAt(script: Script, schema: ts.Expression): Zod | undefined {
  const name = usedBy(schema) ?? visibleFrom(schema)
  if (name) return { name, edits: [] }

  // OpenCode's plugin package cannot be loaded with `require`, so CommonJS gets no import.
  const first = script.tree.statements[0]
  if (!first || !ts.isExternalModule(script.tree)) return undefined
  const local = unusedName(script.tree, ["tool", "opencodeTool"])
  const line = `import { ${local === "tool" ? local : `tool as ${local}`} } from ${script.quote(PLUGIN_PACKAGE)}`
  const last = script.tree.statements.findLast(ts.isImportDeclaration)
  const edit = last
    ? script.insert(script.pastComments(last.end), script.newline + line + script.semicolon)
    : script.insertAbove(first, line)
  return { name: `${local}.schema`, edits: [edit] }
}

function usedBy(schema: ts.Expression): string | undefined {
  return descendants(schema)
    .filter(ts.isPropertyAccessExpression)
    .filter((access) => ts.isCallExpression(access.parent))
    .find(({ expression }) => ROUTES[importedName(expression) ?? ""] === "")
    ?.expression.getText()
}

/** The top-level names of a file from which zod can be reached, each with the whole way there. */
const routesIn = oncePerNode((file) =>
  namesDeclaredBy(file).flatMap((name) => {
    const route = ROUTES[declaredImport(name.parent as Declaration) ?? ""]
    return route === undefined ? [] : { name, route: name.text + route }
  }),
)

function visibleFrom(place: ts.Node): string | undefined {
  return routesIn(place.getSourceFile())
    .filter(({ name }) => name.pos < place.pos && declarationOf(name.text, place) === name.parent)
    .map(({ route }) => route)
    .sort((a, b) => a.length - b.length)[0]
}
