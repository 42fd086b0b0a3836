import { dirname, isAbsolute, relative, sep } from "node:path"

/** Whether a file holds TypeScript or JavaScript, by its name. */
export const isScript = (file: string): boolean => /\.[cm]?[jt]sx?$/i.test(file)

/** The way from a folder to a path, with `/` on every platform, and `.` for the folder itself. */
export function relativePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/") || "."
}

/** Whether `path` is the folder or lies below it, by name alone. */
export function isInside(folder: string, path: string): boolean {
  const isPlainlyBelow = path.startsWith(folder + sep) && !path.includes("..")
  return isPlainlyBelow || !leadsOut(relative(folder, path))
}

/** Of the way from a folder to a path. */
export const leadsOut = (way: string): boolean => way === ".." || way.startsWith(`..${sep}`) || isAbsolute(way)

/** A folder and those above it, nearest first, as far as `last` or else the top of the file system. */
export function ancestry(folder: string, last?: string): string[] {
  const parent = dirname(folder)
  return folder === last || parent === folder ? [folder] : [folder, ...ancestry(parent, last)]
}

/** A path as the user gave it, for a sentence, where a lone `.` would be lost. */
export function pathInWords(given: string): string {
  return given === "." ? "the working folder" : given
}
