import { dirname, join } from "node:path"
import { remember } from "../util/remember.js"
import { asData, type Data } from "../workspace/data.js"
import type { Files } from "../workspace/files.js"
import type { Target } from "./launch.js"
import { type Place, workingFolders } from "./locate.js"
import { filesEndingIn } from "./search.js"

const MANIFEST = "pyproject.toml"

/** The file of a dotted name. A package has its code in `main`, which differs between running and importing it. */
function moduleFile(place: Place, folders: readonly string[], name: string, main: string): string | undefined {
  const stem = name.replaceAll(".", "/")
  const ways = [`${stem}/${main}`, `${stem}.py`]
  const nearby = folders.flatMap((folder) => ways.flatMap((way) => [join(folder, way), join(folder, "src", way)]))
  // One plain name could be any installed module, so a file of that name somewhere in the project shows nothing.
  const telling = ways.filter((way) => way.includes("/"))
  return (
    nearby.find((file) => place.files.kind(file) === "file") ??
    telling.flatMap((way) => filesEndingIn(place.files, place.root, way))[0]
  )
}

/** What `python -m name` runs, if it is the project's. */
export function moduleNamed(place: Place, name: string): Target | undefined {
  const file = /^[\w.-]+$/.test(name) && moduleFile(place, workingFolders(place), name, "__main__.py")
  return file ? { file, language: "python", module: name } : undefined
}

const manifests = new WeakMap<object, Data | undefined>()

function readToml(files: Files, path: string): Data | undefined {
  const content = files.read(path)
  if (!("text" in content)) return undefined
  return remember(manifests, content, () => {
    const { parse, TomlError } = require("smol-toml") as typeof import("smol-toml")
    try {
      return parse(content.text)
    } catch (error) {
      // No installer accepts such a file, so its commands do not exist.
      if (error instanceof TomlError) return undefined
      throw error
    }
  })
}

/** A reference such as `pkg.cli:main`. */
function entryPointIn(manifest: Data | undefined, command: string): string | undefined {
  const project = asData(manifest?.project)
  const tables = [project?.scripts, project?.["gui-scripts"], asData(asData(manifest?.tool)?.poetry)?.scripts]
  const entries = tables.map((table) => asData(table)?.[command])
  const references = entries.map((entry) => asData(entry)?.reference ?? asData(entry)?.callable ?? entry)
  return references.find((reference) => typeof reference === "string")
}

/** What a command from `pyproject.toml` runs. Under a runner such as `uv run`, it may be a workspace member's. */
export function entryPointNamed(place: Place, command: string, underRunner: boolean): Target | "missing" | undefined {
  const { files, root } = place
  const nearby = workingFolders(place).map((folder) => join(folder, MANIFEST))
  const paths = [...nearby, ...(underRunner ? filesEndingIn(files, root, MANIFEST) : [])]
  for (const path of paths.filter((each) => files.kind(each) === "file")) {
    const [, module, entry] =
      /^\s*([\w.]+)\s*:\s*([\w.]+)/.exec(entryPointIn(readToml(files, path), command) ?? "") ?? []
    if (!module) continue
    const folder = dirname(path)
    const file = moduleFile({ ...place, root: folder }, [folder], module, "__init__.py")
    return file ? { file, language: "python", module, entry } : "missing"
  }
  return undefined
}
