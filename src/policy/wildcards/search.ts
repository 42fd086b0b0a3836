import { withSlashes } from "../../opencode/wildcard.js"

/** Asks for a text that matches every pattern in `all` and no pattern in `none`. */
export interface Query {
  readonly all: readonly string[]
  readonly none: readonly string[]
}

/** `impossible` is a proof; `undecided` means that the step budget ran out first. */
export type Search = { readonly text: string } | "impossible" | "undecided"

/** Real patterns need a few hundred steps. Only a crafted one, such as a star before twenty `?`, needs more. */
const STEP_BUDGET = 20_000

/** One pattern as an automaton: each glob that it stands for, with the places in it that the text so far reaches. */
type Reader = readonly { readonly glob: string; readonly places: readonly number[] }[]

interface State {
  readonly text: string
  readonly all: readonly Reader[]
  readonly none: readonly Reader[]
}

/** Finds a shortest such text, by running all the patterns' automata side by side, breadth first. */
export function searchText({ all, none }: Query): Search {
  const queue: State[] = [{ text: "", all: all.map(start), none: none.map(start) }]
  const seen = new Set<string>()
  let steps = 0
  for (const state of queue) {
    if (state.all.some(isStuck) || state.none.some(acceptsAnyRest)) continue
    if (state.all.every(accepts) && !state.none.some(accepts)) return { text: state.text }
    const name = nameOf(state)
    if (seen.has(name)) continue
    seen.add(name)
    for (const letter of lettersThatMatter(state)) {
      steps += all.length + none.length
      if (steps > STEP_BUDGET) return "undecided"
      const next = (reader: Reader): Reader => advance(reader, letter)
      queue.push({ text: state.text + letter, all: state.all.map(next), none: state.none.map(next) })
    }
  }
  return "impossible"
}

/** Whether every text that `narrow` matches is matched by `broad`. */
export const covers = (broad: string, narrow: string): boolean =>
  broad === narrow || broad === "*" || searchText({ all: [narrow], none: [broad] }) === "impossible"

/** Whether some text may match both. */
export const overlaps = (one: string, other: string): boolean =>
  endsAgree(one, other) && searchText({ all: [one, other], none: [] }) !== "impossible"

/** A quick test that rules out most pairs: the literal text at the start, and at the end, must not differ. */
export function endsAgree(one: string, other: string): boolean {
  return agreeFrom(one, other, 0, 1) && agreeFrom(one, other, -1, -1)
}

function agreeFrom(one: string, other: string, first: number, step: number): boolean {
  for (let at = first; ; at += step) {
    const a = one.at(at)
    const b = other.at(at)
    if (a === undefined || b === undefined || a === "*" || b === "*") return true
    // A space may be the start of an optional ending, and either slash stands for both.
    if (a !== b) {
      if (a === " " || b === " ") return true
      if (!"?\\".includes(a) && !"?\\".includes(b)) return false
    }
  }
}

export const hasWildcard = (pattern: string): boolean => /[*?]/.test(pattern)

export const isCatchAll = (pattern: string): boolean => /^\*+$/.test(pattern)

function start(pattern: string): Reader {
  const whole = withSlashes(pattern)
  const globs = whole.endsWith(" *") ? [whole, whole.slice(0, -2)] : [whole]
  return globs.map((written) => {
    const glob = written.replace(/\*+/g, "*")
    return { glob, places: settle(glob, [0]) }
  })
}

function advance(reader: Reader, letter: string): Reader {
  return reader.map(({ glob, places }) => {
    const moved: number[] = []
    for (const place of places) {
      if (glob[place] === "*") moved.push(place)
      else if (glob[place] === "?" || glob[place] === letter) moved.push(place + 1)
    }
    return { glob, places: settle(glob, moved) }
  })
}

/** A star may match nothing, and once it is reached, the places before it can match nothing that it cannot. */
function settle(glob: string, places: number[]): number[] {
  const star = places.findLast((place) => glob[place] === "*")
  return star === undefined ? places : [star, star + 1, ...places.filter((place) => place > star + 1)]
}

const isStuck = (reader: Reader): boolean => reader.every(({ places }) => places.length === 0)

const accepts = (reader: Reader): boolean => reader.some(({ glob, places }) => places.includes(glob.length))

const acceptsAnyRest = (reader: Reader): boolean =>
  reader.some(({ glob, places }) => glob.endsWith("*") && places.includes(glob.length - 1))

const nameOf = ({ all, none }: State): string =>
  [...all, ...none].map((reader) => reader.map(({ places }) => places.join()).join(";")).join("|")

/** The letters that some pattern expects next, after one that stands for all the others. */
function lettersThatMatter({ all, none }: State): string[] {
  const expected = new Set<string>()
  for (const { glob, places } of [...all, ...none].flat()) {
    for (const place of places) expected.add(glob[place] ?? "*")
  }
  expected.delete("*")
  expected.delete("?")
  let other = "x".charCodeAt(0)
  while (expected.has(String.fromCharCode(other))) other++
  return [String.fromCharCode(other), ...expected]
}
