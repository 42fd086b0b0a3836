import { dirname, relative } from "node:path"
import type { Command } from "unbash"
import type { Check } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import type { Enforcement } from "../access/index.js"
import { absolutePath, outsideCheck } from "../access/paths.js"
import { CHANGES_FOLDER, DECLARES, endWithHeredocs, startWithTime, type SimpleCommand } from "../access/shell.js"
import { isInProject } from "../places.js"
import { withSlashes } from "../wildcard.js"
import { dialect } from "./dialect.js"

const PATH_KEYS = new Set(["read", "edit", "external_directory"])

export const enforcement: Enforcement = {
  dialect,
  expandsHome: (key) => PATH_KEYS.has(key),
  customKey: (id) => id,
  refusesPrimaryAgents: true,
  pluginOf: (id) =>
    id === "execute" || id.includes("_") ? undefined : `opencode.tool.${id.replace("todowrite", "todo")}`,
  pathChecks(layout, key, input) {
    const path = absolutePath(layout, input)
    if (isInProject(layout, path)) return [{ key, subject: withSlashes(relative(layout.root, path)) || "." }]
    return [{ key, subject: withSlashes(path) }, outsideCheck(input.endsWith("/") ? path : dirname(path))]
  },
  shellChecks(layout, { commands, groupRedirects, malformed }) {
    if (malformed) return undefined
    return [...commands.flatMap((command) => commandChecks(layout, command)), ...groupRedirects.map(asCommand)]
  },
}

const asCommand = (subject: string): Check => ({ key: "shell", subject })

/** Only a change of folder is noticed as leaving the project. With a literal target it is not checked as a command. */
function commandChecks(layout: Layout, command: SimpleCommand): Check[] {
  const { node, source } = command
  if (node.redirects.length === 0 && (!node.name || DECLARES.has(node.name.text))) return []
  const endsItsLine = /^[ \t]*\n/.test(source.slice(node.end))
  const text = source.slice(startWithTime(command), endsItsLine ? endWithHeredocs(node) : node.end).trim()
  const targets = folderTargets(node)
  const literal = targets.filter((target) => target !== undefined)
  const folders = literal.map((target) => absolutePath(layout, target)).filter((folder) => !isInProject(layout, folder))
  const understood =
    CHANGES_FOLDER.has(node.name?.text ?? "") && targets.length > 0 && literal.length === targets.length
  return [...(understood ? [] : [asCommand(text)]), ...folders.map(outsideCheck)]
}

/** The operands of `cd` and its kin; undefined for one that is computed. */
function folderTargets(node: Command): (string | undefined)[] {
  const words = [node.name, ...node.args].filter((word) => word !== undefined)
  const [program, ...operands] = words.slice(words.findIndex(({ text }) => text !== "builtin" && text !== "command"))
  if (!program || !CHANGES_FOLDER.has(program.text) || program.text === "popd") return []
  return operands
    .filter(({ text }) => text === "-" || !text.startsWith("-"))
    .map((word) => (word.type !== "Word" || word.text === "-" || /[$`]/.test(word.text) ? undefined : word.value))
}
