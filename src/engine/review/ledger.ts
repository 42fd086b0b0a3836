import type { Project } from "../../facts/project.js"
import type { Note } from "../../facts/source.js"
import { DIRECTIONS, type Difference, type Side, type Sides } from "../../policy/changes/change.js"
import { unique } from "../../policy/groups.js"
import { rulebooks } from "../../policy/rulebook.js"
import { relativePath } from "../../workspace/paths.js"
import { holdsSecret, maskAll } from "../mask.js"
import { placeOf } from "../place.js"
import type { Analysis } from "../workspace.js"
import type { Change, Review, ReviewNote } from "./result.js"

/** Gathers plain, masked data. What several projects inherit, or both versions of OpenCode share, is entered once. */
export class Ledger {
  private readonly projects: Review["projects"][number][] = []
  private readonly changes = new Map<string, Change>()
  private readonly unanalyzed = new Map<string, ReviewNote>()

  constructor(private readonly cwd: string) {}

  addProject({ layout, versions, history }: Analysis): void {
    const compared = history?.former ? [...versions, history.former] : versions
    this.projects.push({ root: relativePath(this.cwd, layout.root), opencode: majorsOf(compared) })
  }

  addChanges(analyses: Sides<Analysis>, versions: readonly Project[], differences: readonly Difference[]): void {
    const everyone = unique(versions.flatMap((project) => rulebooks(project).agents.map(({ name }) => name)))
    for (const { direction, kind, subject, agents = [], call, example, abilities, ...note } of differences) {
      const isForAll = agents.length > 1 && everyone.every((name) => agents.includes(name))
      const change = masked(analyses, {
        direction,
        kind,
        subject,
        agents,
        ...(isForAll && { everyAgent: true as const }),
        ...this.located(analyses, note, note.side),
        opencode: majorsOf(versions),
        ...(call && { call }),
        ...(example && !holdsSecret(example, analyses.after.mask) && { example }),
        ...(abilities && { abilities }),
      })
      // The subject is left out, as the two versions have different names for one tool.
      const key = JSON.stringify([direction, agents.toSorted(), keyOf(change), call?.input])
      const earlier = this.changes.get(key) ?? change
      const opencode = unique([...earlier.opencode, ...change.opencode])
      this.changes.set(key, { ...earlier, opencode, projects: unique([...earlier.projects, ...change.projects]) })
    }
  }

  addUnanalyzed(analyses: Sides<Analysis>, side: Side, notes: readonly Note[]): void {
    for (const note of notes.map((one) => masked(analyses, this.located(analyses, one, side)))) {
      const earlier = this.unanalyzed.get(keyOf(note)) ?? note
      this.unanalyzed.set(keyOf(note), { ...earlier, projects: unique([...earlier.projects, ...note.projects]) })
    }
  }

  finish(base: string): Review {
    const changes = DIRECTIONS.flatMap((direction) =>
      [...this.changes.values()].filter((it) => it.direction === direction),
    )
    const unanalyzed = [...this.unanalyzed.values()]
    return { base, complete: unanalyzed.length === 0, projects: this.projects, changes, unanalyzed }
  }

  private located(analyses: Sides<Analysis>, { span, message }: Note, side: Side): ReviewNote {
    return {
      ...placeOf(analyses[side], span),
      ...(side === "before" && { atBase: true }),
      message,
      projects: [relativePath(this.cwd, analyses.after.layout.root)],
    }
  }
}

const majorsOf = (versions: readonly Project[]): (1 | 2)[] => versions.map(({ opencode }) => opencode.major)

const keyOf = ({ file, line, atBase, message }: ReviewNote): string => JSON.stringify([file, line, atBase, message])

/** A secret that the change removes is still in the history. The clone keeps no slice of a file's text alive. */
const masked = <Data>({ before, after }: Sides<Analysis>, data: Data): Data =>
  structuredClone(maskAll(data, (text) => before.mask(after.mask(text))))
