import { join } from "node:path"
import { findNodeAtLocation, parseTree, type Node } from "jsonc-parser"
import type { Action, PermissionRule, Permissions } from "../../facts/permissions.js"
import type { Layout } from "../../facts/project.js"
import type { Files } from "../../workspace/files.js"

const ALLOW_ALL: PermissionRule = { key: "*", writtenKey: "*", pattern: "*", action: "allow", origin: "default" }

export function readPermissions(layout: Layout, files: Files): Permissions {
  const read: string[] = []
  const written: PermissionRule[] = []
  for (const file of ["opencode.json", "opencode.jsonc"].map((name) => join(layout.root, name))) {
    const content = files.read(file)
    if (!("text" in content)) continue
    read.push(file)
    const tree = parseTree(content.text, [], { allowTrailingComma: true })
    const spanOf = (node: Node) => ({ file, start: node.offset, end: node.offset + node.length })
    for (const property of (tree && findNodeAtLocation(tree, ["permission"])?.children) ?? []) {
      const [name, value] = property.children ?? []
      if (!name || !value) continue
      const key = name.value as string
      for (const entry of value.children ?? [property]) {
        const pattern = entry === property ? "*" : (entry.children?.[0]?.value as string)
        const action = entry.children?.[1]?.value as Action
        written.push({
          key,
          writtenKey: key,
          pattern,
          action,
          origin: "permission",
          span: spanOf(entry),
          keySpan: spanOf(name),
        })
      }
    }
  }
  const agents = [
    { name: "build", builtIn: true, internal: false, mode: "primary" as const, rules: [ALLOW_ALL, ...written] },
  ]
  return {
    files: read,
    agents,
    written,
    replaced: [],
    problems: [],
    mcpServers: [],
    plugins: [],
    literals: [],
    gaps: [],
  }
}
