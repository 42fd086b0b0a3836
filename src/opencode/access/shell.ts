import type { Command, SyntaxNode } from "unbash"

const unbash = (): typeof import("unbash") => require("unbash")

/** One simple command of a line, wherever it is nested. */
export interface SimpleCommand {
  readonly node: Command
  /** The text that the node's positions index. */
  readonly source: string
  /** The nodes around it, outermost first. */
  readonly ancestors: readonly SyntaxNode[]
}

/** The simple commands of a line in the order of the text, those in substitutions included. */
export function splitCommands(line: string): { commands: SimpleCommand[]; malformed: boolean } {
  const { parse, forEachChild } = unbash()
  const commands: SimpleCommand[] = []
  let malformed = false
  const visit = (node: SyntaxNode, outerSource: string, ancestors: readonly SyntaxNode[]): void => {
    const source = node.type === "Script" ? (node.source ?? outerSource) : outerSource
    if (node.type === "Script" && node.errors?.length) malformed = true
    if (node.type === "Command") commands.push({ node, source, ancestors })
    const chain = [...ancestors, node]
    forEachChild(node, (child) => visit(child, source, chain))
  }
  visit(parse(line), line, [])
  return { commands, malformed }
}

export const CHANGES_FOLDER = new Set(["cd", "chdir", "popd", "pushd", "push-location", "set-location"])
export const DECLARES = new Set(["export", "declare", "typeset", "readonly", "local", "unset", "unsetenv"])
