import { basename } from "node:path"
import { applyEdits } from "../fix.js"
import type { Sheet } from "../sheet.js"
import { containerOn, containersIn, entryNamed } from "./entries.js"
import { mergeInto, rewriteText, type Tree } from "./write.js"

/** The text of the linter's config with `policy.extends` set. Undefined where it has no object to put that in. */
export function withPreset(sheet: Sheet, preset: string): string | undefined {
  const path = [...(basename(sheet.file) === "package.json" ? ["opencode-lint"] : []), "policy"]
  const present = entryNamed(containerOn(sheet, path), "extends")
  if (present) return applyEdits(sheet.text, [rewriteText(sheet, present.valueStart, present.end, preset)])
  const tree = path.reduceRight((inner, name): Tree => new Map([[name, inner]]), new Map([["extends", preset]]) as Tree)
  const [root] = containersIn(sheet)
  const edits = root && mergeInto(sheet, root, tree)
  return edits && applyEdits(sheet.text, edits)
}
