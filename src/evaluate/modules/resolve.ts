import { isBuiltin } from "node:module"
import { dirname, extname, isAbsolute, join, resolve } from "node:path"
import { remember } from "../../util/remember.js"
import { asData, readData } from "../../workspace/data.js"
import type { Files } from "../../workspace/files.js"
import { localPackagesAt, type LocalPackage } from "../../workspace/local-packages.js"
import { ancestry, relativePath } from "../../workspace/paths.js"
import type { Import } from "../evaluator.js"
import { sourceOfBuilt, workspaceMembers } from "./workspaces.js"

/** In the order in which Bun tries them. */
const EXTENSIONS = [".tsx", ".jsx", ".mts", ".ts", ".mjs", ".js", ".cts", ".cjs", ".json"]
const SOURCES_OF: Readonly<Record<string, readonly string[]>> = {
  ".js": [".ts", ".tsx"],
  ".jsx": [".tsx"],
  ".mjs": [".mts"],
  ".cjs": [".cts"],
}
const MAX_EXTENDS = 8

/** The modules that Bun 1.5 has beside those of every Node.js, and the packages that it replaces with its own code. */
const BUN_MODULES = new Set(
  `bun bun:ffi bun:jsc bun:sqlite bun:test ffi node:sqlite abort-controller abort-controller/polyfill isomorphic-fetch
  node-fetch undici utf-8-validate ws ws/lib/websocket @vercel/fetch next/dist/compiled/node-fetch
  next/dist/compiled/undici next/dist/compiled/ws`.split(/\s+/),
)
const MODULES_FOLDER = /^.*[\\/]node_modules[\\/]/
const DECLARATION_FILE = /\.d\.[cm]?ts$/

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

/** Only the best match counts: an exact pattern, or else the one with the longest text before its star. */
function expand(aliases: Aliases, specifier: string): readonly string[] {
  const matches = aliases.flatMap(([pattern, targets]) => {
    const [head = "", tail] = pattern.split("*")
    if (tail === undefined) return pattern === specifier ? { rank: Infinity, targets } : []
    if (!specifier.startsWith(head) || !specifier.endsWith(tail)) return []
    const middle = specifier.slice(head.length, specifier.length - tail.length)
    return { rank: head.length, targets: targets.map((target) => target.split("*").join(middle)) }
  })
  return matches.sort((one, other) => other.rank - one.rank)[0]?.targets ?? []
}

const isPath = (specifier: string): boolean => /^\.\.?(?:\/|$)/.test(specifier) || isAbsolute(specifier)

/** The paths that a package's `exports` give for a subpath such as `.` or `./run`. */
function exportedPaths({ folder, exports }: LocalPackage, subpath: string): readonly string[] {
  if (!exports) return [join(folder, subpath)]
  const hasSubpaths = Object.keys(asData(exports) ?? {}).some((key) => key.startsWith("."))
  return expand(aliasesIn(hasSubpaths ? exports : { ".": exports }, folder), subpath)
}

/** Finds the project's own files as Bun would. It never looks into `node_modules`. */
export class Resolver {
  private readonly aliasesByFolder = new Map<string, readonly Aliases[]>()
  private readonly packagesByFolder = new Map<string, ReadonlyMap<string, LocalPackage>>()

  /** `declared` are the packages that the linter's config describes, whose code is not looked for. */
  constructor(
    private readonly files: Files,
    private readonly declared: readonly string[] = [],
  ) {}

  resolve(specifier: string, from: string): Import["target"] {
    // Bun looks for its own modules first, so no alias can put a stub in the place of `child_process`.
    if (isBuiltin(specifier) || BUN_MODULES.has(specifier)) return "package"
    const folder = dirname(this.files.realPath(from))
    if (isPath(specifier)) {
      const path = resolve(folder, specifier.replace(/\?.*/, ""))
      if (MODULES_FOLDER.test(specifier)) return "package"
      return this.fileAt(path) ?? (this.files.kind(path) === "other" ? "outside" : "missing")
    }
    for (const path of this.placesOf(specifier, folder)) {
      const found = MODULES_FOLDER.test(path) || DECLARATION_FILE.test(path) ? undefined : this.fileAt(path)
      if (found) return found
    }
    return this.inWorkspace(specifier, folder) ?? "package"
  }

  /** A package of the same workspace is project code. Its `exports` count first, and then its files as they lie. */
  private inWorkspace(specifier: string, folder: string): { file: string } | undefined {
    const [, name = "", subpath = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(specifier) ?? []
    const home = workspaceMembers(this.files, folder).get(name)
    if (!home || this.declared.includes(specifier) || this.declared.includes(name)) return undefined
    const { exports, module, main } = readData(this.files, join(home, "package.json")) ?? {}
    const exported = exports ? exportedPaths({ folder: home, exports }, `.${subpath}`) : []
    const plain = subpath ? [`.${subpath}`, `src${subpath}`] : [...stringsIn([module, main]), "index", "src/index"]
    return [...exported, ...plain.map((path) => resolve(home, path))]
      .filter((path) => !DECLARATION_FILE.test(path))
      .map((path) => this.fileAt(sourceOfBuilt(this.files, home, relativePath(home, path)) ?? path))
      .find(Boolean)
  }

  /** The package that a specifier stands for. `"imports": { "#shell": "child_process" }` gives one another name. */
  packageNamed(specifier: string, from: string): string {
    if (!specifier.startsWith("#")) return specifier
    const manifest = ancestry(dirname(this.files.realPath(from)))
      .map((folder) => join(folder, "package.json"))
      .find((path) => this.files.kind(path) === "file")
    const imports = Object.entries(asData(manifest && readData(this.files, manifest)?.imports) ?? {})
    const targets = expand(
      imports.map(([pattern, target]) => [pattern, stringsIn(target)]),
      specifier,
    )
    return targets.find((target) => !target.startsWith(".")) ?? specifier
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

  /** Of an import that resolves to a package: why it is none, but code that may be anyone's and that is not read. */
  whyUnread(specifier: string, from: string): string | undefined {
    if (/^(?:data|file):/.test(specifier)) return "code that is imported by a URL is not read"
    if (isBuiltin(specifier) || BUN_MODULES.has(specifier)) return undefined
    const leadsIntoModules = this.placesOf(specifier, dirname(this.files.realPath(from)))
      .filter((path) => MODULES_FOLDER.test(path) && !DECLARATION_FILE.test(path))
      .map((path) => `${path.replace(MODULES_FOLDER, "").replaceAll("\\", "/")}/`)
      // An alias such as `"*": ["node_modules/*"]` only leads to the package of that name, or to its types.
      .some((inner) => !inner.startsWith(`${specifier}/`) && !inner.startsWith("@types/"))
    if (!isPath(specifier) && !leadsIntoModules) return undefined
    return `\`${specifier}\` leads into \`node_modules\`, which is never read`
  }

  /** Where a name may lead within the project: by an alias, or as the name of a package that lies there. */
  private placesOf(specifier: string, folder: string): string[] {
    const aliased = this.aliasesOf(folder).flatMap((aliases) => expand(aliases, specifier))
    const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/")
    const local = remember(this.packagesByFolder, folder, () => localPackagesAt(this.files, folder)).get(name)
    if (!local || this.declared.includes(specifier) || this.declared.includes(name)) return aliased
    return [...aliased, ...exportedPaths(local, `.${specifier.slice(name.length)}`)]
  }

  /** The tables of aliases that hold in a folder, in the order in which they are tried. */
  private aliasesOf(folder: string): readonly Aliases[] {
    return remember(this.aliasesByFolder, folder, () => {
      const nearest = (...names: string[]): string | undefined =>
        ancestry(folder)
          .flatMap((each) => names.map((name) => join(each, name)))
          .find((path) => this.files.kind(path) === "file")
      const [manifest, config] = [nearest("package.json"), nearest("tsconfig.json", "jsconfig.json")]
      const imports = manifest ? aliasesIn(readData(this.files, manifest)?.imports, dirname(manifest)) : []
      return [...(config ? this.pathsIn(config, 0) : []), imports.filter(([pattern]) => pattern.startsWith("#"))]
    })
  }

  private pathsIn(config: string, depth: number): Aliases[] {
    const data = readData(this.files, config) ?? {}
    const { paths, baseUrl } = asData(data.compilerOptions) ?? {}
    const base = resolve(dirname(config), typeof baseUrl === "string" ? baseUrl : ".")
    const own = [aliasesIn(paths, base), typeof baseUrl === "string" ? aliasesIn({ "*": "*" }, base) : []]
    const parent = stringsIn(data.extends).findLast((path) => path.startsWith("."))
    const inherited =
      parent && !paths && depth < MAX_EXTENDS ? this.fileAt(resolve(dirname(config), parent)) : undefined
    return inherited ? [...this.pathsIn(inherited.file, depth + 1), ...own] : own
  }
}
