import { closest, distance } from "fastest-levenshtein"

/** Sentences that list the allowed words, after the nearest if one is near. */
export function suggest(word: string, allowed: readonly string[]): string {
  const guess = nearest(word, allowed)
  return `${guess ? `Did you mean "${guess}"? ` : ""}Allowed: ${allowed.join(", ")}.`
}

/** The word that was probably meant, if one is near enough. */
export function nearest(word: string, allowed: readonly string[]): string | undefined {
  const candidate = allowed.length > 0 ? closest(word, allowed) : undefined
  return candidate && distance(word, candidate) <= Math.max(2, word.length / 3) ? candidate : undefined
}
