import { basename, dirname, extname, resolve } from "node:path"
import { asData } from "../workspace/data.js"
import { UsageError } from "../workspace/errors.js"
import type { Files } from "../workspace/files.js"
import { relativePath } from "../workspace/paths.js"
import { describeMistakes } from "./mistakes.js"
import { parseJson, parseYaml } from "./parse.js"
import { configSchema, loadZod, type ConfigData } from "./schema.js"

export const NAME = "opencode-lint"
const MAX_CHAIN = 32

/** A config as it is written, with all that it extends merged in. */
export interface WrittenConfig {
  readonly data: ConfigData
  /** The file itself, then those that it extends. */
  readonly sources: readonly string[]
}

export interface Reader {
  /** What may be read. */
  readonly files: Files
  /** What names in errors count from. */
  readonly cwd: string
  /** Where `extends` counts from if nothing is beside the file, which may be a copy that lies elsewhere. */
  readonly origin?: string
}

/** Undefined for a package.json with no config in it. */
export function readConfig(file: string, reader: Reader): WrittenConfig | undefined {
  const data = readOne(file, reader, `Cannot use the config ${relativePath(reader.cwd, file)}`)
  return data && withExtended(data, [file], reader)
}

function withExtended({ extends: written, ...own }: ConfigData, chain: string[], reader: Reader): WrittenConfig {
  if (written === undefined) return { data: own, sources: chain }
  const { files, cwd, origin } = reader
  const nameOf = (path: string): string => relativePath(cwd, path)
  const from = chain.at(-1) ?? cwd
  const failure = `${nameOf(from)} cannot extend "${written}"`
  if (/^[a-z][a-z\d+.-]+:/i.test(written)) throw new UsageError(`${failure}: nothing is fetched. Give a file's path.`)

  const beside = resolve(dirname(from), written)
  const isCopy = origin !== undefined && chain.length === 1 && files.kind(beside) === undefined
  const file = isCopy ? resolve(origin, written) : beside
  const longer = [...chain, file]
  if (chain.some((earlier) => files.realPath(earlier) === files.realPath(file))) {
    throw new UsageError(`${failure}: that makes a cycle.`, [longer.map(nameOf).join(" → ")])
  }
  if (chain.length >= MAX_CHAIN) throw new UsageError(`${failure}: the limit is a chain of ${MAX_CHAIN} configs.`)
  if (files.kind(file) === undefined) {
    throw new UsageError(`${failure}: ${nameOf(beside)} does not exist.`, [
      "The path counts from the extending file. If it leads into a submodule, run `git submodule update --init`.",
    ])
  }
  const data = readOne(file, reader, failure)
  if (!data) throw new UsageError(`${failure}: it has no "${NAME}" key.`)
  const extended = withExtended(data, longer, reader)
  return { data: merged(extended.data, own) as ConfigData, sources: extended.sources }
}

function readOne(file: string, { files, cwd }: Reader, failure: string): ConfigData | undefined {
  const name = relativePath(cwd, file)
  if (/\.[cm]?[jt]s$/.test(file))
    throw new UsageError(`${name}: a config is never run as code. Write it as JSON or YAML.`)
  const content = files.read(file)
  if ("problem" in content) throw new UsageError(`${failure}: ${content.problem}.`)
  const isPackage = basename(name) === "package.json"
  if (isPackage && !content.text.includes(`"${NAME}"`)) return undefined
  const isJson = extname(name).startsWith(".json")
  const written = isJson ? parseJson(content.text, name, isPackage ? NAME : undefined) : parseYaml(content.text, name)
  if (written === undefined) return undefined

  const schema = configSchema(loadZod())
  const checked = schema.safeParse(written, { jitless: true })
  if (checked.success) return checked.data
  const mistakes = describeMistakes(checked.error.issues, schema)
  throw new UsageError(`${name}${isPackage ? `, under "${NAME}",` : ""} is not a valid config:`, mistakes)
}

/** Objects merge key by key, and any other value is replaced. */
function merged(inherited: unknown, own: unknown): unknown {
  const [below, above] = [inherited, own].map((value) => (Array.isArray(value) ? undefined : asData(value)))
  if (!below || !above) return own
  const values = new Map(Object.entries(below))
  for (const [key, value] of Object.entries(above)) values.set(key, merged(values.get(key), value))
  return Object.fromEntries(values)
}
