import type { State } from "./fix-check.js"
import type { Hit } from "./run-rules.js"

const toolOf = ({ report }: Hit): string => report.tools?.join() ?? report.span.file
/** The identity of a flow's finding starts with its argument. The API that follows may be changed by a fix. */
const argumentOf = (hit: Hit): string => `${toolOf(hit)}\0${hit.report.identity[0]}`
const flawOf = (hit: Hit): string => `${hit.rule.id}\0${argumentOf(hit)}`

const isMendedFlow = ({ report }: Hit): boolean => report.fix?.kind === "mend-flow"

/** The flows whose fixes are not made, because they would leave a new finding behind. */
export class Withheld {
  private readonly keys = new Set<string>()

  has(hit: Hit): boolean {
    return isMendedFlow(hit) && (this.keys.has(argumentOf(hit)) || this.keys.has(toolOf(hit)))
  }

  /**
   * Withholds the fixes of each argument that has a new finding, or those of its whole tool where that was not enough.
   * False when there is nothing more to withhold.
   */
  addCausesOfNewFlows(first: State, last: State): boolean {
    const known = new Set(first.hits.map(flawOf))
    const mended = new Set(first.hits.filter(isMendedFlow).map(toolOf))
    const added = last.hits.filter(
      (hit) =>
        hit.rule.family === "flow" && hit.severity !== "note" && !known.has(flawOf(hit)) && mended.has(toolOf(hit)),
    )
    const { size } = this.keys
    const causes = added.map((hit) => (this.keys.has(argumentOf(hit)) ? toolOf(hit) : argumentOf(hit)))
    for (const cause of causes) this.keys.add(cause)
    return this.keys.size > size
  }
}
