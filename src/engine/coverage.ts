import { resolve } from "node:path"
import type { Project } from "../facts/project.js"
import type { PartKind } from "../facts/surfaces.js"
import { statIfAny } from "../workspace/file-system.js"
import { relativePath } from "../workspace/paths.js"
import type { LintResult } from "./result.js"
import type { Analysis } from "./workspace.js"

/** Keeps track of what a run has read besides tools. What several projects inherit counts once. */
export class Coverage {
  private readonly parts = new Map<string, PartKind>()
  private readonly unread: Set<string>
  private readonly unreadServers = new Set<string>()

  constructor(
    private readonly cwd: string,
    paths: readonly string[] = [],
  ) {
    const named = paths.map((path) => resolve(cwd, path))
    this.unread = new Set(named.filter((path) => !statIfAny(path)?.isDirectory()))
  }

  add({ versions, files }: Analysis): void {
    for (const project of versions) {
      for (const { kind, name, span } of project.surfaces.parts) this.parts.set(`${kind} ${name} ${span.file}`, kind)
      for (const { name, span } of project.toolset.hooks) this.parts.set(`${name} ${span.file}:${span.start}`, "hook")
      for (const { name, prefix, disabled } of project.permissions.mcpServers) {
        const isRead = project.toolset.tools.some(({ id, source }) => source === "mcp" && id.startsWith(prefix))
        if (!disabled && !isRead) this.unreadServers.add(name)
      }
      if (this.unread.size === 0) continue
      const read = new Set(filesReadFor(project).map((file) => files.realPath(file)))
      for (const path of this.unread) if (read.has(files.realPath(path))) this.unread.delete(path)
    }
  }

  summary(): Pick<LintResult, "checked" | "unread" | "unreadServers"> {
    const checked: Partial<Record<PartKind, number>> = {}
    for (const kind of this.parts.values()) checked[kind] = (checked[kind] ?? 0) + 1
    const unread = Array.from(this.unread, (path) => relativePath(this.cwd, path))
    return { checked, unread, ...(this.unreadServers.size > 0 && { unreadServers: [...this.unreadServers] }) }
  }
}

export const filesReadFor = ({ toolset, permissions, surfaces }: Project): string[] => [
  ...toolset.files,
  ...permissions.files,
  ...surfaces.files,
]
