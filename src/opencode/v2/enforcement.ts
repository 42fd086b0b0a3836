import { dirname, join, relative, resolve } from "node:path"
import type { Command } from "unbash"
import type { Check } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import type { Enforcement } from "../access/index.js"
import { CHANGES_FOLDER, DECLARES, splitCommands, type SimpleCommand } from "../access/shell.js"
import { expandTilde, isInProject } from "../places.js"
import { withSlashes } from "../wildcard.js"
import { dialect } from "./dialect.js"

const PATH_KEYS = new Set(["read", "edit", "external_directory"])

const absolute = (layout: Layout, path: string): string => resolve(layout.root, expandTilde(layout, path))

const outside = (folder: string): Check => ({ key: "external_directory", subject: withSlashes(join(folder, "*")) })

export const enforcement: Enforcement = {
  dialect,
  expandsHome: (key) => PATH_KEYS.has(key),
  customKey: (id) => id,
  pathChecks(layout, key, input) {
    const path = absolute(layout, input)
    if (isInProject(layout, path)) return [{ key, subject: withSlashes(relative(layout.root, path)) || "." }]
    return [{ key, subject: withSlashes(path) }, outside(input.endsWith("/") ? path : dirname(path))]
  },
  shellChecks(layout, line) {
    const { commands, malformed } = splitCommands(line)
    return malformed ? undefined : commands.flatMap((command) => commandChecks(layout, command))
  },
}

/** Only a change of folder is noticed as leaving the project. With a literal target it is not checked as a command. */
function commandChecks(layout: Layout, { node, source }: SimpleCommand): Check[] {
  if (node.name ? DECLARES.has(node.name.text) : node.redirects.length === 0) return []
  const asCommand = { key: "shell", subject: source.slice(node.pos, node.end).trim() }
  const targets = folderTargets(node)
  const literal = targets.filter((target) => target !== undefined)
  const folders = literal.map((target) => absolute(layout, target)).filter((folder) => !isInProject(layout, folder))
  const understood = targets.length > 0 && literal.length === targets.length
  return [...(understood ? [] : [asCommand]), ...folders.map(outside)]
}

/** The operands of `cd` and its kin; undefined for one that is computed. */
function folderTargets(node: Command): (string | undefined)[] {
  if (!CHANGES_FOLDER.has(node.name?.text ?? "") || node.name?.text === "popd") return []
  return node.args
    .filter(({ text }) => text === "-" || !text.startsWith("-"))
    .map((word) => (word.type !== "Word" || word.text === "-" || /[$`]/.test(word.text) ? undefined : word.value))
}
