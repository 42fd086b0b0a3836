import { dirname, join } from "node:path"
import { asData, readData, type Data } from "./data.js"
import type { Files } from "./files.js"

export const DEPENDENCY_KEYS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]

const PLUGIN_APIS = ["@opencode-ai/plugin", "@opencode/plugin"]
/** The API's name, or the name of a hook, which is all that is left of a compiled plugin that imported only types. */
const PLUGIN_CODE =
  /@opencode(?:-ai)?\/plugin|["'`](?:tool\.execute\.(?:before|after)|chat\.(?:message|params|headers)|shell\.env|permission\.ask|experimental\.(?:chat|session)\.[\w.]+)["'`]|\.tool\s*\.(?:transform|hook)\s*\(/
/** An app that drives OpenCode through its SDK has these too. */
const WEAK_SIGNS = /Plugin\b|\btool\s*:|["'`](?:session\.idle|permission\.asked)["'`]/
const RELATIVE_IMPORT = /(?<=\b(?:from|import|require)[\s(]{0,9}["'])\.[^"'\n]*/g
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|build|out|lib)\/(?:(?:esm|cjs|src)\/)?/
const EXTENSIONS = [".ts", ".tsx", ".mts", ".js", ".mjs", ".cjs"]

export const showsPluginCode = (text: string): boolean => PLUGIN_CODE.test(text)

export const dependsOnPluginApi = (manifest: Data | undefined): boolean =>
  DEPENDENCY_KEYS.some((key) => PLUGIN_APIS.some((name) => asData(manifest?.[key])?.[name] !== undefined))

const hasApiAsPeer = (manifest: Data | undefined): boolean =>
  dependsOnPluginApi({ peerDependencies: manifest?.peerDependencies })

/** The file that `exports` maps a subpath such as `.` or `./server` to, relative to the package. */
export function exportedPath(manifest: Data | undefined, subpath: string): string | undefined {
  const exports = manifest?.exports
  return conditionTarget(asData(exports)?.[subpath] ?? (subpath === "." ? exports : undefined))
}

function conditionTarget(entry: unknown, depth = 0): string | undefined {
  if (typeof entry === "string") return entry
  const conditions = asData(entry)
  if (!conditions || depth > 3) return undefined
  return conditionTarget(conditions.bun ?? conditions.import ?? conditions.node ?? conditions.default, depth + 1)
}

/**
 * The entry file of the plugin package in a folder; undefined if there is none. Where the package is not built, or
 * `isBuildOutput` says that the built file differs from machine to machine, its source stands for it.
 */
export function pluginEntryOf(
  files: Files,
  folder: string,
  isBuildOutput: (file: string) => boolean,
): string | undefined {
  const content = files.read(join(folder, "package.json"))
  if (!("text" in content) || !content.text.includes("opencode")) return undefined
  const manifest = readData(files, join(folder, "package.json"))
  const labels = JSON.stringify([manifest?.name, manifest?.keywords])
  const isAdvertised = labels.includes("opencode")
  if (!isAdvertised && !dependsOnPluginApi(manifest)) return undefined

  const declared = [exportedPath(manifest, "./server"), exportedPath(manifest, "."), manifest?.main, manifest?.module]
  const paths = declared.filter((path) => typeof path === "string")
  // An app that only has the API for the types of its own tools names no entry either.
  const candidates = paths.length > 0 || !(isAdvertised || hasApiAsPeer(manifest)) ? paths : ["index"]
  const entries = candidates.flatMap((path) => entryAt(files, folder, path, isBuildOutput) ?? [])
  const isPlugin = (text: string): boolean =>
    showsPluginCode(text) ||
    (isAdvertised && (dependsOnPluginApi(manifest) || labels.includes("plugin")) && WEAK_SIGNS.test(text))
  return entries.find((entry) => {
    for (const file of importedScripts(files, entry)) {
      const script = files.read(file)
      if (file === entry && "text" in script && !/\bexports?\b/.test(script.text)) break
      // A file that cannot be read counts, so that the reason is reported and the package does not pass unseen.
      if ("text" in script ? isPlugin(script.text) : file === entry) return true
      // An app may well import one of its own tools, so only a package that says what it is gets a closer look.
      if (!isAdvertised && manifest?.private === true) break
    }
    return false
  })
}

/** The script at a path of a package, or the source that it is built from. */
export function entryAt(
  files: Files,
  folder: string,
  path: string,
  isBuildOutput: (file: string) => boolean,
): string | undefined {
  const built = scriptAt(files, join(folder, path))
  if (built && !isBuildOutput(built)) return built
  const stem = path.replace(BUILD_FOLDER, "")
  // A bundle may have any name.
  const bundled = stem === path ? undefined : scriptAt(files, join(folder, "src", "index"))
  return scriptAt(files, join(folder, "src", stem)) ?? scriptAt(files, join(folder, stem)) ?? built ?? bundled
}

function scriptAt(files: Files, path: string): string | undefined {
  const stem = path.replace(/\.[cm]?js$/, "")
  const candidates = [path, ...[stem, join(path, "index")].flatMap((base) => EXTENSIONS.map((end) => base + end))]
  return candidates.find((candidate) => files.kind(candidate) === "file")
}

/** A file and those that it imports by relative paths, nearest first. The imports are found by their text. */
export function* importedScripts(files: Files, entry: string): Iterable<string> {
  const found = new Set([entry])
  for (const file of found) {
    yield file
    const content = files.read(file)
    for (const specifier of ("text" in content && content.text.match(RELATIVE_IMPORT)) || []) {
      const target = scriptAt(files, join(dirname(file), specifier))
      if (target) found.add(target)
    }
  }
}
