import type { Span } from "../facts/source.js"
import { groupsOf } from "../policy/groups.js"
import { remember } from "../util/remember.js"
import { indexAt } from "../util/sorted.js"
import type { Files } from "../workspace/files.js"
import { addRules } from "./config/add-rules.js"
import { applyEdits, inOrder, type Edit, type Fix } from "./fix.js"

/** Fixes that are made in one step: they share no claim, and no two touch the same text or add to it at one place. */
export class Batch {
  private readonly fixes: Fix[] = []
  private readonly claims = new Set<string>()
  /** The edited stretches of each file, in order. */
  private readonly taken = new Map<string, Span[]>()
  /** The configs that get new rules. Those of all fixes are written together, and no other edit goes with them. */
  private readonly growing = new Set<string>()
  private byFile?: ReadonlyMap<string, readonly Edit[]>

  /** Takes the fix, unless it collides with one that is there. */
  add(fix: Fix): boolean {
    const config = fix.adds?.sheet.file
    const spans = ownEdits(fix).map(({ span }) => span)
    const collides =
      (fix.claim !== undefined && this.claims.has(fix.claim)) ||
      (config !== undefined && this.taken.has(config)) ||
      spans.some((span) => this.growing.has(span.file) || this.isTaken(span))
    if (collides) return false
    this.fixes.push(fix)
    this.byFile = undefined
    if (fix.claim !== undefined) this.claims.add(fix.claim)
    if (config !== undefined) this.growing.add(config)
    for (const span of spans) {
      const taken = remember(this.taken, span.file, () => [])
      const index = indexAt(taken, span.start, ({ start }) => start)
      taken.splice((taken[index]?.start ?? Infinity) <= span.start ? index + 1 : index, 0, span)
    }
    return true
  }

  /** The new text of each file that changes and is wanted. */
  texts(files: Files, isWanted: (file: string) => boolean = () => true): Map<string, string> {
    return new Map(
      [...this.edits()]
        .filter(([file]) => isWanted(file))
        .map(([file, edits]) => {
          const content = files.read(file)
          return [file, applyEdits("text" in content ? content.text : "", edits)]
        }),
    )
  }

  /** Whether a place in the new texts lies in a part that one of the fixes brings into force. */
  mends({ file, start }: Span): boolean {
    const offset = offsetBefore(start, this.edits().get(file) ?? [])
    return this.fixes.some(({ mends }) => mends?.file === file && mends.start <= offset && offset < mends.end)
  }

  private edits(): ReadonlyMap<string, readonly Edit[]> {
    if (this.byFile) return this.byFile
    const additions = this.fixes.flatMap(({ adds }) => adds ?? [])
    const added = groupsOf(additions, ({ sheet }) => sheet).flatMap((alike) => {
      const rules = alike.flatMap((addition) => addition.rules)
      return addRules(alike[0].sheet, rules) ?? []
    })
    const groups = groupsOf([...this.fixes.flatMap(ownEdits), ...added], ({ span }) => span.file)
    return (this.byFile = new Map(groups.map((edits) => [edits[0].span.file, inOrder(edits)])))
  }

  private isTaken({ file, start, end }: Span): boolean {
    const taken = this.taken.get(file) ?? []
    const index = indexAt(taken, end, (span) => span.start)
    // An insertion may share its start with a longer stretch, so the neighbour counts too.
    return [taken[index - 1], taken[index]].some((other) => other && other.start <= end && start <= other.end)
  }
}

const ownEdits = ({ edits, adds }: Fix): Edit[] => edits.filter(({ span }) => span.file !== adds?.sheet.file)

/** Where an offset of the edited text was before. New text counts as the start of what it replaced. */
function offsetBefore(offset: number, edits: readonly Edit[]): number {
  let growth = 0
  for (const { span, text } of edits) {
    if (offset < span.start + growth) break
    if (offset < span.start + growth + text.length) return span.start
    growth += text.length - (span.end - span.start)
  }
  return offset - growth
}
