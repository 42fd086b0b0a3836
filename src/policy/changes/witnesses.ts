import type { Dialect } from "../../facts/project.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { remember } from "../../util/remember.js"
import { bookOf, inputDecidedBy, looserPairs, sinceCatchAll, type Books, type RulePair } from "../looser-rules.js"
import { subjectOf } from "../rulebook.js"
import { usualSpelling, type Subject } from "../wildcards/sample.js"
import { covers, endsAgree, isCatchAll, type Query } from "../wildcards/search.js"
import { CLOSED, inputsWhere, type DecisionList } from "./lists.js"

/** An input on which one list is looser than another. */
export interface Witness extends RulePair {
  readonly input: string
  /** What to call the inputs that it stands for. */
  readonly pattern: string
}

export interface Witnesses {
  readonly found: readonly Witness[]
  /** A search gave up, so some difference may have no witness. */
  readonly undecided: boolean
}

/** Only lists that were made to be slow need more searches, as most pairs of patterns plainly share no input. */
const MOST_SEARCHES = 20_000
const MOST_UNDECIDED = 20

/** Texts that a call would not hand to the rules as they are. They are witnesses of last resort. */
const ODD: Partial<Record<Subject, readonly string[]>> = {
  command: ["", " ?*", "* ", "cd *"],
  path: ["", ".", "/*", "*/", "./*", "../*", "*//*"],
}

/** Finds, for each pair of rules that makes one list looser than another, an input that shows it. */
export class WitnessFinder {
  private readonly known = new Map<string, Witnesses>()

  constructor(private readonly opencode: Dialect) {}

  /** Agents mostly have the same lists, so the answers are kept. `key` says what kind of text the inputs are. */
  between(from: DecisionList, to: DecisionList, key: string, within?: string): Witnesses {
    const [one, other] = [textOf(from), textOf(to)]
    if (one === other) return { found: [], undecided: false }
    return remember(this.known, JSON.stringify([key, within, one, other]), () => {
      const all = [from.template, to.template, within].flatMap((text) => (text && !isCatchAll(text) ? text : []))
      const open = inputsWhere(to, false).map((inputs) => joined(inputs, { all, none: [] }))
      const freed = inputsWhere(from, true).flatMap((denied) => open.map((inputs) => joined(inputs, denied)))
      const results = [this.search(from, to, key, open), this.search(CLOSED, to, key, freed)]
      return { found: results.flatMap(({ found }) => found), undecided: results.some(({ undecided }) => undecided) }
    })
  }

  private search(from: DecisionList, to: DecisionList, key: string, regions: readonly Query[]): Witnesses {
    const found: Witness[] = []
    if (regions.length === 0) return { found, undecided: false }
    const subject = subjectOf(this.opencode, key)
    // The two lists may stand under different keys, as when a custom tool takes the place of a built-in.
    const book = ({ rules }: DecisionList): Books[0] =>
      bookOf(
        sinceCatchAll(rules).map((rule) => ({ ...rule, key })),
        this.opencode,
      )
    const books = [book(from), book(to)] as const
    let [searches, givenUp] = [0, 0]
    for (const pair of looserPairs(books, key)) {
      if (!endsAgree(usualSpelling(pair.rule.pattern, subject), usualSpelling(pair.limit.pattern, subject))) continue
      for (const region of regions) {
        if (++searches > MOST_SEARCHES || givenUp > MOST_UNDECIDED) return { found, undecided: true }
        const any = inputDecidedBy(pair, books, key, region)
        if (any === "undecided") givenUp++
        if (typeof any === "string") continue
        const odd = ODD[subject] ?? []
        const isOdd = odd.some((pattern) => matchesWildcard(pattern, any.text))
        const plain = isOdd ? inputDecidedBy(pair, books, key, joined(region, { all: [], none: odd })) : any
        const input = typeof plain === "string" ? any.text : plain.text
        const limit = books[0].decide(key, input) ?? pair.limit
        const patterns = [pair.rule.pattern, limit.pattern, ...region.all].filter((one) => !isCatchAll(one))
        const narrowest = patterns.find((one) => patterns.every((other) => covers(other, one)))
        found.push({ rule: pair.rule, limit, input, pattern: patterns.length === 0 ? "*" : (narrowest ?? input) })
      }
    }
    return { found, undecided: givenUp > 0 }
  }
}

const joined = (one: Query, other: Query): Query => ({
  all: [...one.all, ...other.all],
  none: [...one.none, ...other.none],
})

const textOf = ({ rules, policies, template }: DecisionList): string =>
  JSON.stringify([
    ...[sinceCatchAll(rules), policies].map((list) => list.map(({ pattern, action }) => `${action} ${pattern}`)),
    template,
  ])
