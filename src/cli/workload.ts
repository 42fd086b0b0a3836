/** By then nearly all of the analysis has run once. */
const ENOUGH_TOOLS = 8

let toolsAnalysed = 0

export function noteWorkload(tools: number): void {
  toolsAnalysed = Math.min(tools, ENOUGH_TOOLS)
}

/** How much of the linter's code this run has compiled, for the code cache. */
export function workload(): number {
  return toolsAnalysed
}
