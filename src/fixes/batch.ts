import type { Span } from "../facts/source.js"
import { groupsOf } from "../policy/groups.js"
import { remember } from "../util/remember.js"
import { indexAt } from "../util/sorted.js"
import type { Files } from "../workspace/files.js"
import { addRules } from "./config/add-rules.js"
import { applyEdits, inOrder, nameOf, type Edit, type Fix } from "./fix.js"

/** Fixes that are made in one step: they share no claim, and no two touch the same text or add to it at one place. */
export class Batch {
  private readonly fixes: Fix[] = []
  /** Their edits, but for those that write new rules. */
  private readonly own: Edit[] = []
  private readonly shared = new Set<string>()
  private readonly claims = new Set<string>()
  /** The edits of each file, in order. */
  private readonly taken = new Map<string, Edit[]>()
  /** The configs that get new rules. Those of all fixes are written together, and no other edit goes with them. */
  private readonly growing = new Set<string>()
  private byFile?: ReadonlyMap<string, readonly Edit[]>

  /** Takes the fix, unless it collides with one that is there. */
  add(fix: Fix): boolean {
    const config = fix.adds?.sheet.file
    const edits = ownEdits(fix).filter((edit) => !this.repeats(edit))
    const collides =
      (fix.claim !== undefined && this.claims.has(fix.claim)) ||
      (config !== undefined && this.taken.has(config)) ||
      edits.some((edit) => this.growing.has(edit.span.file) || this.isTaken(edit))
    if (collides) return false
    this.fixes.push(fix)
    this.byFile = undefined
    if (fix.claim !== undefined) this.claims.add(fix.claim)
    if (config !== undefined) this.growing.add(config)
    for (const edit of edits) {
      const { span } = edit
      this.own.push(edit)
      if (edit.shared) this.shared.add(nameOf(edit))
      const taken = remember(this.taken, span.file, () => [])
      const index = indexAt(taken, span.start, (other) => other.span.start)
      taken.splice((taken[index]?.span.start ?? Infinity) <= span.start ? index + 1 : index, 0, edit)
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

  /** The places, in the old texts, of the rules that the fixes rewrite because no call could match them. */
  retired(): Span[] {
    return this.fixes.flatMap(({ retires }) => retires ?? [])
  }

  private edits(): ReadonlyMap<string, readonly Edit[]> {
    if (this.byFile) return this.byFile
    const additions = this.fixes.flatMap(({ adds }) => adds ?? [])
    const added = groupsOf(additions, ({ sheet }) => sheet).flatMap((alike) => {
      const rules = alike.flatMap((addition) => addition.rules)
      return addRules(alike[0].sheet, rules) ?? []
    })
    const groups = groupsOf([...this.own, ...added], ({ span }) => span.file)
    return (this.byFile = new Map(groups.map((edits) => [edits[0].span.file, inOrder(edits)])))
  }

  private repeats(edit: Edit): boolean {
    return edit.shared === true && this.shared.has(nameOf(edit))
  }

  private isTaken({ span: { file, start, end }, stacks }: Edit): boolean {
    const taken = this.taken.get(file) ?? []
    const index = indexAt(taken, end, ({ span }) => span.start)
    // An insertion may share its start with a longer stretch, so the neighbour counts too.
    return [taken[index - 1], taken[index]].some(
      (other) => other && other.span.start <= end && start <= other.span.end && !(stacks && other.stacks),
    )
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
