import type { Command, SyntaxNode } from "unbash"

/** One simple command of a line, wherever it is nested. */
export interface SimpleCommand {
  readonly node: Command
  /** The text that the node's positions index. */
  readonly source: string
  /** The nodes around it, outermost first. */
  readonly ancestors: readonly SyntaxNode[]
}

export interface CommandLine {
  /** In the order of the text, those in substitutions included. */
  readonly commands: readonly SimpleCommand[]
  /** The text of the redirects that follow a group or a loop. */
  readonly groupRedirects: readonly string[]
  readonly malformed: boolean
  /** It uses syntax that OpenCode's parsers cut in ways of their own. */
  readonly unusual: boolean
}

export function splitCommands(line: string): CommandLine {
  const { parse, forEachChild } = require("unbash") as typeof import("unbash")
  const commands: SimpleCommand[] = []
  const groupRedirects: string[] = []
  let malformed = false
  let unusual = /\r|\\`|\btime\s+[({]/.test(line)
  const visit = (node: SyntaxNode, outerSource: string, ancestors: readonly SyntaxNode[]): void => {
    const source = node.type === "Script" ? (node.source ?? outerSource) : outerSource
    if (node.type === "Script" && node.errors?.length) malformed = true
    if (node.type === "Coproc" || node.type === "ArithmeticCommand") unusual = true
    if (node.type === "Command") commands.push({ node, source, ancestors })
    if (node.type === "Redirected") groupRedirects.push(source.slice(node.command.end, node.end).trim())
    const chain = [...ancestors, node]
    forEachChild(node, (child) => visit(child, source, chain))
  }
  visit(parse(line), line, [])
  return { commands, groupRedirects, malformed, unusual }
}

/** Where a command's text starts. OpenCode takes the keyword `time` for a program, so it counts as a part. */
export function startWithTime({ node, ancestors }: SimpleCommand): number {
  const parent = ancestors.at(-1)
  if (parent?.type !== "Pipeline" || parent.commands[0] !== node) return node.pos
  return parent.prefixes.find(({ type }) => type === "Time")?.pos ?? node.pos
}

/** Where a command's text ends when its here-documents count as a part. */
export const endWithHeredocs = (node: Command): number =>
  Math.max(
    node.end,
    ...node.redirects.map((redirect) => (redirect.type === "HereDoc" ? (redirect.closing ?? redirect.body).end : 0)),
  )

export const CHANGES_FOLDER = new Set(["cd", "chdir", "popd", "pushd", "push-location", "set-location"])
export const DECLARES = new Set(["export", "declare", "typeset", "readonly", "local", "unset", "unsetenv"])
