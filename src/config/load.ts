import { dirname, isAbsolute, join, parse, resolve } from "node:path"
import { Resolver } from "../evaluate/modules/resolve.js"
import { remember } from "../util/remember.js"
import { foldersAbove, gitRootOf } from "../workspace/discovery.js"
import { DiskFiles } from "../workspace/disk.js"
import { UsageError } from "../workspace/errors.js"
import { fileSystem } from "../workspace/file-system.js"
import { isInside, relativePath } from "../workspace/paths.js"
import { DEFAULT_CONFIG, type Config, type RuleSettings } from "./config.js"
import { absoluteGlobs, globTest } from "./globs.js"
import { NAME, readConfig, type WrittenConfig } from "./read.js"
import type { ConfigData } from "./schema.js"

const EXTENSIONS = ["", ".json", ".jsonc", ".yaml", ".yml"]
const CONFIG_LIKE = /^\.?opencode-lint(rc|\.config)(\.(jsonc?|json5|ya?ml|toml|[cm]?[jt]s))?$/

/** In order of precedence. Only data: a config that is code would run whatever the checkout says. */
export const CONFIG_PLACES = [
  "package.json",
  ...EXTENSIONS.map((extension) => `.${NAME}rc${extension}`),
  ...EXTENSIONS.map((extension) => `.config/${NAME}rc${extension}`),
]

/** Finds the config that holds for a folder. */
export type ConfigLookup = (folder: string) => Config

/** Gives `file` for every folder if there is one, else the nearest config at or above the folder. */
export function configLookup(cwd: string, file?: string): ConfigLookup {
  if (file !== undefined) {
    const config = readNamedConfig(resolve(cwd, file), cwd)
    return () => config
  }
  const top = foldersAbove(cwd).at(-1) ?? cwd
  const configs = new Map<string, Config>()
  const lookup: ConfigLookup = (folder) =>
    remember(configs, folder, () => {
      // Below the working folder's repository, its config also covers the repositories nested in it.
      const isTop = folder === top || (!isInside(top, folder) && foldersAbove(folder).length === 1)
      return readConfigIn(folder, cwd) ?? (isTop ? DEFAULT_CONFIG : lookup(dirname(folder)))
    })
  return lookup
}

/** Files at or above a folder that were meant as a config and are never read: code, or data in the wrong place. */
export function strayConfigs(cwd: string): string[] {
  return foldersAbove(cwd).flatMap((folder) =>
    ["", ".config/", ".opencode/"]
      .flatMap((within) =>
        namesIn(join(folder, within))
          .filter((name) => CONFIG_LIKE.test(name))
          .map((name) => within + name),
      )
      .filter((place) => !CONFIG_PLACES.includes(place))
      .map((place) => join(folder, place)),
  )
}

/** The user has named it, and not the checkout, so it and what it extends may lie anywhere. */
function readNamedConfig(file: string, cwd: string): Config {
  const files = new DiskFiles({ root: cwd, trusted: [parse(file).root, parse(cwd).root] })
  const written = readConfig(file, { files, cwd, origin: cwd })
  if (!written) throw new UsageError(`${relativePath(cwd, file)} has no "${NAME}" key.`)
  // Paths count from the working folder, so that CI can pass a copy of the config that lies elsewhere.
  return resolveConfig(written, cwd)
}

function readConfigIn(folder: string, cwd: string): Config | undefined {
  const names = namesIn(folder)
  const places = CONFIG_PLACES.filter((place) => names.includes(place.split("/")[0] ?? place))
  if (places.length === 0) return undefined
  const files = new DiskFiles({ root: foldersAbove(folder).at(-1) ?? folder })
  for (const place of places) {
    const file = join(folder, place)
    const content = files.read(file)
    if ("problem" in content && (content.missing || place === "package.json")) continue
    const written = readConfig(file, { files, cwd })
    if (!written) continue
    const config = resolveConfig(written, folder)
    checkModules(config, new Resolver(files), relativePath(cwd, file), cwd)
    return config
  }
  return undefined
}

/** A sink in a file that is not there would check nothing. A config named by a flag may be older than the files. */
function checkModules(config: Config, resolver: Resolver, name: string, cwd: string): void {
  const mistakes = (["sanitizers", "sinks"] as const).flatMap((key) =>
    config[key].flatMap(({ module }, index) =>
      isAbsolute(module) && resolver.resolve(module, module) === "missing"
        ? `${key}[${index}].module: there is no file for ${relativePath(cwd, module)}`
        : [],
    ),
  )
  if (mistakes.length > 0) throw new UsageError(`${name} is not a valid config:`, mistakes)
}

function namesIn(folder: string): string[] {
  try {
    return fileSystem()
      .list(folder)
      .map(({ name }) => name)
  } catch {
    return [] // The search for projects reports a folder that it cannot list.
  }
}

/** Paths count from `folder`, even in an extended file: a shared config speaks of each repository that uses it. */
function resolveConfig({ data, sources }: WrittenConfig, folder: string): Config {
  const { ignore = [], overrides = [], sanitizers = [], sinks = [], opencode = "auto" } = data
  const located = <Entry extends { module: string }>(entry: Entry): Entry =>
    /^\.\.?\//.test(entry.module) ? { ...entry, module: resolve(folder, entry.module) } : entry
  const ignores = globTest(folder, ignore)
  return {
    sources,
    rules: resolveRules(data.rules),
    ignores,
    ignoreGlobs: absoluteGlobs(folder, ignore),
    prunes: ignore.some((glob) => glob.startsWith("!")) ? DEFAULT_CONFIG.prunes : ignores,
    overrides: overrides.map(({ files, rules }) => ({
      matches: globTest(folder, files),
      globs: absoluteGlobs(folder, files),
      rules: resolveRules(rules),
    })),
    opencode: opencode === "1" ? 1 : opencode === "2" ? 2 : opencode,
    sanitizers: sanitizers.map(located),
    sinks: sinks.map(located),
    externalTools: data.externalTools ?? [],
    policy: data.policy,
    baseline: data.baseline
      ? { file: resolve(folder, data.baseline), confinedTo: gitRootOf(folder) ?? folder }
      : undefined,
  }
}

function resolveRules(written: ConfigData["rules"] = {}): RuleSettings {
  const settings = Object.entries(written).map(([id, setting]) => {
    const [level, options] = Array.isArray(setting) ? setting : [setting]
    return [id, level && { level, ...(options && { options }) }] as const
  })
  return Object.fromEntries(settings)
}
