/** A set of characters: one bit for each of ASCII, and bit 128 for all the others. */
export type CharSet = bigint

const NON_ASCII = 128

export const NO_CHARS: CharSet = 0n
export const ALL_CHARS: CharSet = (1n << BigInt(NON_ASCII + 1)) - 1n

export function charRange(from: number, to: number): CharSet {
  const low = Math.min(from, NON_ASCII)
  const high = Math.min(to, NON_ASCII)
  return ((1n << BigInt(high - low + 1)) - 1n) << BigInt(low)
}

const SINGLE_CHARS = Array.from({ length: NON_ASCII + 1 }, (_, code) => charRange(code, code))

export function charsOf(text: string): CharSet {
  let set = NO_CHARS
  for (let index = 0; index < text.length; index++) {
    set |= SINGLE_CHARS[Math.min(text.charCodeAt(index), NON_ASCII)] as CharSet
  }
  return set
}

export const DIGITS: CharSet = charRange(48, 57)
export const UPPER_CASE: CharSet = charRange(65, 90)
export const LOWER_CASE: CharSet = charRange(97, 122)
export const WORD_CHARS: CharSet = DIGITS | UPPER_CASE | LOWER_CASE | charsOf("_")
export const SPACES: CharSet = charsOf(" \t\n\v\f\r")
export const OTHER_CHARS: CharSet = charRange(NON_ASCII, NON_ASCII)

const CASE_DISTANCE = 32n

export const withBothCases = (set: CharSet): CharSet =>
  set | ((set & UPPER_CASE) << CASE_DISTANCE) | ((set & LOWER_CASE) >> CASE_DISTANCE)

/** The members of a set, with one stand-in for all that are not ASCII. */
export function listChars(set: CharSet): string[] {
  const bits = set.toString(2)
  const chars: string[] = []
  for (let at = bits.indexOf("1"); at >= 0; at = bits.indexOf("1", at + 1))
    chars.push(String.fromCharCode(bits.length - 1 - at))
  return chars
}
