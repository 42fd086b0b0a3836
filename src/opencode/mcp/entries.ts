import { basename, dirname, join, resolve } from "node:path"
import { readWords } from "../../effects/configured.js"
import { constantOf, literal } from "../../effects/parts.js"
import type { Layout } from "../../facts/project.js"
import { startOf, type Span } from "../../facts/source.js"
import { readData } from "../../workspace/data.js"
import { isIgnoredByGit } from "../../workspace/discovery.js"
import type { Files } from "../../workspace/files.js"
import { ancestry, isInside, isScript } from "../../workspace/paths.js"
import { entryAt } from "../../workspace/plugin-package.js"
import { serverEntries, toolPrefixOf } from "../config/extensions.js"
import { fieldOf, itemsOf, textOf, type ConfigNode } from "../config/tree.js"
import type { Configuration } from "../version.js"

/** A server whose code is in the project. */
export interface ServerEntry {
  readonly name: string
  readonly prefix: string
  /** The script that starts it. */
  readonly file: string
  /** The command in the config, or else the start of that script. */
  readonly span: Span
  readonly isConfigured: boolean
}

const IN_BUILD_FOLDER = /^(.*)[\\/]((?:dist|build|out)[\\/].*)$/

/** A build's output is seldom committed, and then its source stands for it. */
function sourceOf(files: Files, root: string, file: string): string | undefined {
  const [, home, built] = IN_BUILD_FOLDER.exec(file) ?? []
  if (!home || !built || !isInside(root, home)) return undefined
  // With no source either, the built file stays the entry, so that its absence is reported.
  return entryAt(files, home, built, isIgnoredByGit) ?? file
}

function scriptBehind(command: ConfigNode, { root }: Layout, files: Files): string | undefined {
  const words = itemsOf(command).map((item) => [literal(textOf(item) ?? "")])
  const { scripts = [], started } = readWords(words, command.span, { files, root, folder: root, callers: [] })
  const found = scripts.findLast(({ language }) => language === "javascript")?.file
  if (found) return sourceOf(files, root, found) ?? found
  const paths = started.flat().flatMap((word) => constantOf(word) ?? [])
  const unbuilt = paths.find((path) => isScript(path) && /^(?!~|.*node_modules)[^{$]*$/.test(path))
  return unbuilt && sourceOf(files, root, resolve(root, unbuilt))
}

export function configuredServers(layout: Layout, files: Files, config: Configuration): ServerEntry[] {
  const all = config.documents.flatMap(serverEntries)
  return config.mcpServers.flatMap(({ name, prefix, disabled }) => {
    const entries = all.filter(({ key }) => key === name)
    const last = (key: string): ConfigNode | undefined =>
      entries.map(({ value }) => fieldOf(value, key)).findLast(Boolean)
    const command = disabled || textOf(last("type")) === "remote" ? undefined : last("command")
    const file = command && scriptBehind(command, layout, files)
    return file ? { name, prefix, file, span: command.span, isConfigured: true } : []
  })
}

/** A server that no config names goes by the name of its package, without the scope, or else by that of its file. */
export function namedServer(file: string, files: Files): ServerEntry {
  const names = ancestry(dirname(file)).map((folder) => readData(files, join(folder, "package.json"))?.name)
  const name =
    names.find((each) => typeof each === "string")?.replace(/^@.*\//, "") ?? basename(file).split(".")[0] ?? ""
  return { name, prefix: toolPrefixOf(name), file, span: startOf(file), isConfigured: false }
}
