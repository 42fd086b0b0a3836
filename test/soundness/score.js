// Holds the outcomes of a round against the targets.

const LEAST_FOUND = 0.95
const MOST_FLAGGED = 0.05

export const hasCrashed = ({ flaw, twin }) => flaw === "crashed" || twin === "crashed"

export function figuresOf(outcomes) {
  const count = (test) => outcomes.filter(test).length
  return {
    programs: count(({ fault }) => !fault),
    faults: count(({ fault }) => fault),
    crashed: count(hasCrashed),
    found: count(({ flaw }) => flaw === "found"),
    gap: count(({ flaw }) => flaw === "gap"),
    silent: count(({ flaw }) => flaw === "silent"),
    flagged: count(({ twin }) => twin === "flagged"),
  }
}

/** One sentence for each target that the round misses. */
export function missedTargets({ programs, faults, crashed, found, silent, flagged }) {
  return [
    faults > 0 && `The generator is at fault: ${faults} programs did not run as intended.`,
    crashed > 0 && `The linter crashed on ${crashed} programs.`,
    silent > 0 && `No flaw may be silent, and ${silent} are.`,
    found < LEAST_FOUND * programs && `Fewer than ${LEAST_FOUND * 100}% of the flaws are found.`,
    flagged > MOST_FLAGGED * programs && `More than ${MOST_FLAGGED * 100}% of the twins are flagged.`,
  ].filter(Boolean)
}
