import { printable } from "../../report/escape.js"
import { exists } from "../../workspace/discovery.js"
import { writeAtomically } from "../../workspace/write.js"
import { nameOf, print } from "../terminal.js"

export function say(...lines: readonly string[]): void {
  print(`${lines.map(printable).join("\n")}\n`)
}

export function sayKept(path: string): void {
  say(`Kept ${nameOf(path)}, which is there already.`)
}

/** Writes a new file below `root`, and says so. Returns false, and says that, when the file is there already. */
export function create(root: string, path: string, text: string, mode?: number): boolean {
  if (exists(path)) {
    sayKept(path)
    return false
  }
  writeAtomically(path, text, { name: nameOf(path), confinedTo: root, mode })
  say(`Created ${nameOf(path)}`)
  return true
}
