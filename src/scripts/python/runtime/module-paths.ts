import { dirname, join } from "node:path"
import { textShapes } from "../../../evaluate/domain/shapes.js"
import { ancestry } from "../../../workspace/paths.js"
import type { ScriptProcess } from "../../front-end.js"
import { isStandardModule } from "../api-names.js"
import { valuesIn } from "./kinds.js"
import type { Python } from "./python.js"

/** The file of the module whose path, without an extension, is given. */
export const fileOfModule = ({ files }: ScriptProcess, path: string): string | undefined =>
  [join(path, "__init__.py"), `${path}.py`].find((file) => files.kind(file) === "file")

/** The folder that a script's own imports start from. */
export function importRoot({ script, module }: ScriptProcess): string {
  const isPackage = /[\\/]__(?:main|init)__\.py$/.test(script.path) && !module?.endsWith("__")
  const depth = module ? module.split(".").length + Number(isPackage) : 1
  return join(script.path, ...Array<string>(depth).fill(".."))
}

/** The constant ends of the folders that the code has put on `sys.path`, such as `lib` for `ROOT / "lib"`. */
function addedFolders(python: Python): string[] {
  return valuesIn(python.system.properties.get("sys.path")?.value)
    .flatMap(textShapes)
    .flatMap((shape) => shape.slice(-1).filter((part) => typeof part === "string"))
    .map((folder) => folder.replace(/^(?:\/?\.\.?(?=\/|$))*\/?/, ""))
}

/**
 * The folder in which a dotted name is a module of the project. What `sys.path` holds depends on how the project is
 * installed, so each folder above the script counts, and its `src`.
 */
export function rootOfModule(python: Python, parts: readonly string[], importer: string): string | undefined {
  const { process } = python
  // A folder above the script is only guessed to be on its path, so no file there replaces a standard module.
  if (isStandardModule(parts[0] ?? "")) return undefined
  const above = [...ancestry(importRoot(process)), process.folder].filter(
    (each) => process.files.kind(each) === "folder",
  )
  const added = addedFolders(python)
  const roots = [...added, "", "src"].flatMap((folder) => above.map((each) => join(each, folder)))
  const candidates = new Set([importRoot(process), ...roots, ...(added.length ? [dirname(importer)] : [])])
  // A folder with no `__init__.py` counts only if the module inside it is there.
  const holds = (root: string): boolean =>
    parts.some((_, index) => fileOfModule(process, join(root, ...parts.slice(0, index + 1))))
  return [...candidates].find(holds)
}
