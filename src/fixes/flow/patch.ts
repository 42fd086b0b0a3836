import type { ts } from "ts-morph"
import type { Schema } from "../../facts/schema.js"
import { nameOf, type Edit, type Fix } from "../fix.js"
import type { HelperName } from "../helpers/sources.js"
import type { Helpers } from "../helpers/helpers.js"
import type { Slice } from "./slice.js"

/** The edits of one flow's fix, as they are collected. */
export class Patch {
  private readonly edits = new Map<string, Edit>()

  /** `schema` is that of the flow's argument. `hasContext` says that `execute` is told the worktree. */
  constructor(
    readonly slice: Slice,
    readonly schema: Schema | undefined,
    readonly hasContext: boolean,
    private readonly helpers: Helpers,
  ) {}

  /** Flows that pass the same place get the same edit there, and it is made once. */
  add(...edits: readonly Edit[]): true {
    for (const edit of edits) this.edits.set(nameOf(edit), { ...edit, shared: true })
    return true
  }

  replace(node: ts.Node, code: string): true {
    return this.add(this.slice.scriptOf(node).replaceNode(node, code))
  }

  /** The name under which the file of `place` can call a helper, which is declared or imported if need be. */
  helper(name: HelperName, place: ts.Node): string {
    const { local, edits } = this.helpers.provide(name, this.slice.scriptOf(place))
    this.add(...edits)
    return local
  }

  /** Undefined when there is no edit, or when one lies within another. */
  finish(description: string, claim?: string): Fix | undefined {
    const edits = [...this.edits.values()]
    const overlap = ({ span: a }: Edit, { span: b }: Edit): boolean =>
      a !== b && a.file === b.file && a.start < b.end && b.start < a.end
    const isSound = edits.length > 0 && !edits.some((edit) => edits.some((other) => overlap(edit, other)))
    return isSound ? { description, safe: false, edits, claim } : undefined
  }
}
