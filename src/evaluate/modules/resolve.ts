import { dirname, extname, isAbsolute, join, resolve } from "node:path"
import { remember } from "../../util/remember.js"
import { asData, readData } from "../../workspace/data.js"
import type { Files } from "../../workspace/files.js"
import { ancestry } from "../../workspace/paths.js"
import type { Import } from "../evaluator.js"

/** In the order in which Bun tries them. */
const EXTENSIONS = [".tsx", ".jsx", ".mts", ".ts", ".mjs", ".js", ".cts", ".cjs", ".json"]
const SOURCES_OF: Readonly<Record<string, readonly string[]>> = {
  ".js": [".ts", ".tsx"],
  ".jsx": [".tsx"],
  ".mjs": [".mts"],
  ".cjs": [".cts"],
}
const MAX_EXTENDS = 8

/** Patterns such as `@lib/*`, and the absolute paths that they stand for. */
type Aliases = readonly (readonly [pattern: string, targets: readonly string[]])[]

/** The strings in a list of targets, or in a map of conditions. */
const stringsIn = (value: unknown, depth = 0): string[] =>
  typeof value === "string"
    ? [value]
    : depth > 3
      ? []
      : Object.values(asData(value) ?? {}).flatMap((inner) => stringsIn(inner, depth + 1))

const aliasesIn = (map: unknown, folder: string): Aliases =>
  Object.entries(asData(map) ?? {}).map(([pattern, targets]) => [
    pattern,
    stringsIn(targets).map((target) => resolve(folder, target)),
  ])

function expand(aliases: Aliases, specifier: string): string[] {
  return aliases.flatMap(([pattern, targets]) => {
    const [head = "", tail] = pattern.split("*")
    if (tail === undefined) return pattern === specifier ? targets : []
    if (!specifier.startsWith(head) || !specifier.endsWith(tail)) return []
    return targets.map((target) => target.split("*").join(specifier.slice(head.length, specifier.length - tail.length)))
  })
}

/** Finds the project's own files as Bun would. It never looks into `node_modules`. */
export class Resolver {
  private readonly aliasesByFolder = new Map<string, Aliases>()

  constructor(private readonly files: Files) {}

  resolve(specifier: string, from: string): Import["target"] {
    if (/^(?:node|bun):/.test(specifier)) return "package"
    const folder = dirname(this.files.realPath(from))
    if (/^\.\.?(?:\/|$)/.test(specifier) || isAbsolute(specifier)) {
      const path = resolve(folder, specifier.replace(/\?.*/, ""))
      if (/[\\/]node_modules[\\/]/.test(specifier)) return "package"
      return this.fileAt(path) ?? (this.files.kind(path) === "other" ? "outside" : "missing")
    }
    for (const path of expand(this.aliasesOf(folder), specifier)) {
      const found = path.includes("node_modules") ? undefined : this.fileAt(path)
      if (found) return found
    }
    return "package"
  }

  private fileAt(path: string): { file: string } | undefined {
    const extension = extname(path)
    const stem = path.slice(0, path.length - extension.length)
    const main = this.files.kind(path) === "folder" && readData(this.files, join(path, "package.json"))?.main
    const candidates = [
      path,
      ...EXTENSIONS.map((each) => path + each),
      ...(SOURCES_OF[extension] ?? []).map((each) => stem + each),
      ...(typeof main === "string" ? ["", ...EXTENSIONS].map((each) => join(path, main + each)) : []),
      ...EXTENSIONS.map((each) => join(path, `index${each}`)),
    ]
    const file = candidates.find((candidate) => this.files.kind(candidate) === "file")
    return file === undefined ? undefined : { file }
  }

  private aliasesOf(folder: string): Aliases {
    return remember(this.aliasesByFolder, folder, () => {
      const nearest = (...names: string[]): string | undefined =>
        ancestry(folder)
          .flatMap((each) => names.map((name) => join(each, name)))
          .find((path) => this.files.kind(path) === "file")
      const [manifest, config] = [nearest("package.json"), nearest("tsconfig.json", "jsconfig.json")]
      return [
        ...(manifest ? aliasesIn(readData(this.files, manifest)?.imports, dirname(manifest)) : []),
        ...(config ? this.pathsIn(config, 0) : []),
      ]
    })
  }

  private pathsIn(config: string, depth: number): Aliases {
    const data = readData(this.files, config) ?? {}
    const { paths, baseUrl } = asData(data.compilerOptions) ?? {}
    const base = resolve(dirname(config), typeof baseUrl === "string" ? baseUrl : ".")
    const own = [...aliasesIn(paths, base), ...(typeof baseUrl === "string" ? aliasesIn({ "*": "*" }, base) : [])]
    const parent = stringsIn(data.extends).findLast((path) => path.startsWith("."))
    const inherited =
      parent && !paths && depth < MAX_EXTENDS ? this.fileAt(resolve(dirname(config), parent)) : undefined
    return inherited ? [...this.pathsIn(inherited.file, depth + 1), ...own] : own
  }
}
