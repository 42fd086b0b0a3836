export interface FolderEntry {
  readonly name: string
  /** Links are followed, as OpenCode follows them. `other` is a FIFO, a device, or a link that may not be followed. */
  readonly kind: "file" | "folder" | "other"
}

/** A file's text without its BOM, or a clause that says why there is none: "it is UTF-16, not UTF-8". */
export type FileText = { readonly text: string } | { readonly problem: string; readonly missing: boolean }

/** The only way to the disk. It is confined to one repository, and all paths are absolute. */
export interface Files {
  read(path: string): FileText
  /** Undefined when nothing is there. A path outside the repository is `other`. */
  kind(path: string): FolderEntry["kind"] | undefined
  /** Where a file really is, if links lead to it from elsewhere in the repository. Its imports start there. */
  realPath(path: string): string
  /** Sorted by name; empty when there is no such folder. */
  list(folder: string): readonly FolderEntry[]
}
