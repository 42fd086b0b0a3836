import { parseRegExpLiteral, type AST } from "@eslint-community/regexpp"

const MOST_SAMPLES = 32
const MOST_REPEATS = 64
const LONGEST_PATTERN = 1500
const CHARACTERS = [..."x /.-1X_"]

/** Short texts that a regular expression is likely to match, one for each alternative: `/rm\s+-(rf|fr)/` gives two. */
export function matchingTexts(literal: string): string[] {
  if (literal.length > LONGEST_PATTERN) return []
  try {
    return ofAlternatives(parseRegExpLiteral(literal).pattern)
  } catch {
    return [] // The evaluator reports a pattern that it cannot read.
  }
}

const ofAlternatives = ({ alternatives }: AST.Pattern | AST.Group | AST.CapturingGroup): string[] =>
  alternatives.flatMap(({ elements }) => elements.reduce(extended, [""])).slice(0, MOST_SAMPLES)

function extended(starts: string[], element: AST.Element): string[] {
  const ends = ofElement(element)
  return starts.flatMap((start) => ends.map((end) => start + end).filter(isShort)).slice(0, MOST_SAMPLES)
}

const isShort = (text: string): boolean => text.length <= LONGEST_PATTERN

function ofElement(element: AST.Element): string[] {
  switch (element.type) {
    case "Character":
      return [String.fromCodePoint(element.value)]
    case "CharacterClass":
    case "CharacterSet": {
      const own = element.type === "CharacterClass" ? [...element.raw.slice(1, -1)] : []
      const pattern = new RegExp(element.raw)
      return [[...CHARACTERS, ...own].find((character) => pattern.test(character)) ?? ""]
    }
    case "Group":
    case "CapturingGroup":
      return ofAlternatives(element)
    case "Quantifier": {
      if (element.min > 0)
        return ofElement(element.element).map((text) => text.repeat(Math.min(element.min, MOST_REPEATS)))
      // In `git push.*--force` the gap has to part two words.
      return element.element.raw === "." ? [" "] : element.max === 1 ? ["", ...ofElement(element.element)] : [""]
    }
    default:
      return [""]
  }
}
