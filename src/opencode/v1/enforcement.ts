import { dirname, relative } from "node:path"
import type { Command, SyntaxNode } from "unbash"
import type { Check } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import type { Enforcement } from "../access/index.js"
import { absolutePath, outsideCheck } from "../access/paths.js"
import { CHANGES_FOLDER, DECLARES, endWithHeredocs, startWithTime, type SimpleCommand } from "../access/shell.js"
import { isInProject, worktreeOf } from "../places.js"
import { withSlashes } from "../wildcard.js"
import { dialect } from "./dialect.js"

/** The only programs whose arguments OpenCode takes for paths. */
const TAKES_PATHS = new Set([...CHANGES_FOLDER, "rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat"])

export const enforcement: Enforcement = {
  dialect,
  expandsHome: () => true,
  customKey: (id, replaced) => replaced?.key ?? id,
  refusesPrimaryAgents: false,
  pathChecks(layout, key, input) {
    const path = absolutePath(layout, input)
    const subject = withSlashes(relative(worktreeOf(layout), path))
    return [{ key, subject }, ...outsideChecks(layout, path, input.endsWith("/"))]
  },
  shellChecks(layout, line) {
    const commands = line.commands.filter(isChecked)
    return [
      ...commands
        .filter(({ node }) => !CHANGES_FOLDER.has(node.name?.text ?? ""))
        .map((command) => ({ key: "bash", subject: checkedText(command) })),
      ...commands
        .flatMap(({ node }) => pathArguments(node))
        .flatMap(([path, isFolder]) => outsideChecks(layout, absolutePath(layout, path), isFolder)),
    ]
  },
}

/** OpenCode looks on the disk to tell a folder from a file. Here a folder is what the text shows to be one. */
function outsideChecks(layout: Layout, path: string, isFolder: boolean): Check[] {
  return isInProject(layout, path) ? [] : [outsideCheck(isFolder ? path : dirname(path))]
}

/** OpenCode's grammar has other kinds of node for assignments, declarations and `[`, and checks none of them. */
function isChecked({ node }: SimpleCommand): boolean {
  if (!node.name) return node.redirects.length > 0 && node.prefix.some(({ type }) => type === "Assignment")
  return node.name.text !== "[" && !DECLARES.has(node.name.text)
}

/** In that grammar, a redirect at the end of a pipeline or a list belongs to the whole and to none of its commands. */
function checkedText(command: SimpleCommand): string {
  const { node, source, ancestors } = command
  const end = ownsRedirects(node, ancestors) ? endWithHeredocs(node) : endBeforeRedirects(node)
  return source.slice(startWithTime(command), end).trim()
}

function ownsRedirects(node: SyntaxNode, ancestors: readonly SyntaxNode[]): boolean {
  const parent = ancestors.at(-1)
  if (parent?.type !== "Pipeline" && parent?.type !== "AndOr") return true
  const negated = parent.type === "Pipeline" && parent.prefixes.some(({ type }) => type === "Negation")
  return !negated && parent.commands[0] === node && ownsRedirects(parent, ancestors.slice(0, -1))
}

function endBeforeRedirects(node: Command): number {
  const first = node.suffix.findIndex(({ type }) => type === "Redirect" || type === "HereDoc")
  return first < 0 ? node.end : ((node.suffix[first - 1] ?? node.name)?.end ?? node.end)
}

/** Each literal path with whether it is a folder. Of a glob, the part before the first wildcard counts. */
function pathArguments(node: Command): [string, boolean][] {
  const program = node.name?.text ?? ""
  if (!TAKES_PATHS.has(program)) return []
  const end = endBeforeRedirects(node)
  return node.args
    .filter((argument) => argument.end <= end)
    .map(({ text }) => text)
    .filter((text) => !text.startsWith("-") && !(program === "chmod" && text.startsWith("+")))
    .map((text) => text.replace(/^(["'])(.*)\1$/s, "$2").replace(/[?*[].*/s, ""))
    .filter((path) => path !== "" && !/^@?\(|[$`]/.test(path))
    .map((path) => [path, CHANGES_FOLDER.has(program) || /(^|\/)(\.\.?|~)?$/.test(path)])
}
