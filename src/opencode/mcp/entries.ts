import { basename, dirname, join, resolve } from "node:path"
import { readWords } from "../../effects/configured.js"
import { constantOf, literal } from "../../effects/parts.js"
import type { Layout } from "../../facts/project.js"
import { startOf, type Span } from "../../facts/source.js"
import { readData } from "../../workspace/data.js"
import type { Files } from "../../workspace/files.js"
import { ancestry, isScript } from "../../workspace/paths.js"
import { serverEntries, toolPrefixOf } from "../config/extensions.js"
import { fieldOf, itemsOf, textOf } from "../config/tree.js"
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

export function configuredServers(layout: Layout, files: Files, config: Configuration): ServerEntry[] {
  const all = config.documents.flatMap(serverEntries)
  return config.mcpServers.flatMap(({ name, prefix, disabled }) => {
    const command = all
      .filter(({ key }) => key === name)
      .map(({ value }) => fieldOf(value, "command"))
      .findLast(Boolean)
    if (disabled || !command) return []
    const { started } = readWords(
      itemsOf(command).map((item) => [literal(textOf(item) ?? "")]),
      command.span,
    )
    const script = started
      .flat()
      .map(constantOf)
      .find((word) => word !== undefined && isScript(word))
    const file = script && resolve(layout.root, script)
    return file && files.kind(file) === "file" ? { name, prefix, file, span: command.span, isConfigured: true } : []
  })
}

/** A server that no config names goes by the name of its package, without the scope, or else by that of its file. */
export function namedServer(file: string, files: Files): ServerEntry {
  const names = ancestry(dirname(file)).map((folder) => readData(files, join(folder, "package.json"))?.name)
  const name =
    names.find((each) => typeof each === "string")?.replace(/^@.*\//, "") ?? basename(file).split(".")[0] ?? ""
  return { name, prefix: toolPrefixOf(name), file, span: startOf(file), isConfigured: false }
}
