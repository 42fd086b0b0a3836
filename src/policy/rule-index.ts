import type { PermissionRule } from "../facts/permissions.js"
import { remember } from "../util/remember.js"
import { unique } from "./groups.js"
import { PatternIndex } from "./wildcards/pattern-index.js"
import { sampleOf, spellingsOf, type Subject } from "./wildcards/sample.js"

interface KeyCache {
  readonly subject: Subject
  readonly patterns: readonly PatternIndex<PermissionRule[]>[]
  readonly matches: Map<string, readonly PermissionRule[]>
  readonly samples: Map<string, string>
}

/** All of a project's rules by key and pattern. Agents ask much the same questions, so the answers are kept. */
export class RuleIndex {
  private readonly keys = new PatternIndex<PatternIndex<PermissionRule[]>>()
  private readonly caches = new Map<string, KeyCache>()

  constructor(
    rules: Iterable<PermissionRule>,
    private readonly subjectOf: (key: string) => Subject,
  ) {
    for (const rule of rules) {
      const patterns = this.keys.at(rule.key, () => new PatternIndex())
      patterns.at(rule.pattern, () => []).push(rule)
    }
  }

  /** The rules of any agent that match, in no order. */
  matching(key: string, input: string): readonly PermissionRule[] {
    const { patterns, matches, subject } = this.cacheFor(key)
    const rulesFor = (text: string): PermissionRule[] => patterns.flatMap((index) => index.matching(text).flat())
    return remember(matches, input, () => unique(spellingsOf(input, subject).flatMap(rulesFor)))
  }

  sampleOf({ pattern }: PermissionRule, key: string): string {
    const { samples, subject } = this.cacheFor(key)
    return remember(samples, pattern, () => sampleOf(pattern, subject))
  }

  private cacheFor(key: string): KeyCache {
    return remember(this.caches, key, () => ({
      subject: this.subjectOf(key),
      patterns: this.keys.matching(key),
      matches: new Map(),
      samples: new Map(),
    }))
  }
}
