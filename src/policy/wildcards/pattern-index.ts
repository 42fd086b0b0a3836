import { matchesWildcard, withSlashes } from "../../opencode/wildcard.js"

const CLUE_LENGTH = 3

/** Below this many patterns, trying each is quicker than looking for clues. */
const FEW = 16

/**
 * A map from patterns to values that finds the patterns which match a text without trying them all.
 * Each pattern is filed under its rarest clue: three letters that every text it matches must hold.
 */
export class PatternIndex<Value> {
  private readonly values = new Map<string, Value>()
  private readonly byClue = new Map<string, string[]>()
  private readonly alwaysTried: string[] = []

  /** The pattern's value, which is created on first use. */
  at(pattern: string, create: () => Value): Value {
    let value = this.values.get(pattern)
    if (value === undefined) {
      this.values.set(pattern, (value = create()))
      this.listFor(pattern).push(pattern)
    }
    return value
  }

  matching(text: string): Value[] {
    const candidates = new Set(this.alwaysTried)
    if (this.byClue.size > 0) {
      for (const clue of cluesIn(withSlashes(text))) this.byClue.get(clue)?.forEach((found) => candidates.add(found))
    }
    return [...candidates]
      .filter((pattern) => matchesWildcard(pattern, text))
      .map((hit) => this.values.get(hit) as Value)
  }

  private listFor(pattern: string): string[] {
    if (this.values.size <= FEW) return this.alwaysTried
    const size = (clue: string): number => this.byClue.get(clue)?.length ?? 0
    let rarest: string | undefined
    for (const clue of withSlashes(pattern).replace(/ \*$/, "").split(/[*?]/).flatMap(cluesIn)) {
      if (rarest === undefined || size(clue) <= size(rarest)) rarest = clue
    }
    if (rarest === undefined) return this.alwaysTried
    const list = this.byClue.get(rarest) ?? []
    this.byClue.set(rarest, list)
    return list
  }
}

function cluesIn(text: string): string[] {
  const clues: string[] = []
  for (let end = CLUE_LENGTH; end <= text.length; end++) clues.push(text.slice(end - CLUE_LENGTH, end))
  return clues
}
