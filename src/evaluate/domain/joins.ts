import { remember } from "../../util/remember.js"
import { isAccumulated, joinAccumulated } from "./accumulate.js"
import { differs } from "./cases.js"
import type { AnyCell, Cell } from "./cell.js"
import { joinAppended } from "./concat.js"
import { casesBy, joinConditions, type Lookup, meetConditions, onBranch, trimmed } from "./conditions.js"
import {
  ABSENT,
  type Assumption,
  type Constraints,
  type Fact,
  join,
  meet,
  newChoice,
  NOTHING,
  type PathCondition,
} from "./constraints.js"
import { joinItems } from "./items.js"
import { refresh } from "./refresh.js"
import { spend } from "./steps.js"
import { hasTaint } from "./text-taints.js"
import { union } from "./union.js"
import { constantOf, type Item, type Option, UNDEFINED, type Value } from "./values.js"

/** One way through a stretch of code: what it wrote, and its result. */
export interface Path {
  readonly writes: ReadonlyMap<AnyCell, unknown>
  readonly value: Value
  readonly endedAt: number
}

/** Some of the paths that are joined, and what sets them apart from the others. */
interface Way {
  readonly lookup: Lookup
  readonly condition: PathCondition
}

/** The ways through one join. Most cells are written on the same few paths, so those are put together once for all. */
class Ways {
  private readonly each: readonly Way[]
  private readonly groups = new Map<string, Way>()

  constructor(
    private readonly paths: readonly Path[],
    joined: Path["writes"],
  ) {
    const choice = newChoice()
    this.each = paths.map((path, index) => wayOf(path, joined, onBranch(choice, index)))
  }

  /** Each different content that the paths have, with the way to it. A path for which there is none is left out. */
  byContent<Content>(contentOn: (path: Path) => Content | undefined): (Way & { value: Content })[] {
    const contents: Content[] = []
    const members: number[][] = []
    for (const [index, path] of this.paths.entries()) {
      const content = contentOn(path)
      const at = content === undefined ? undefined : contents.indexOf(content)
      if (at === -1) members[contents.push(content as Content) - 1] = [index]
      else if (at !== undefined) members[at]?.push(index)
    }
    return contents.map((value, at) => {
      const { lookup, condition } = this.group(members[at] as number[])
      return { value, lookup, condition }
    })
  }

  private group(members: readonly number[]): Way {
    if (members.length === 1) return this.each[members[0] as number] as Way
    return remember(this.groups, members.join(), () => {
      const ways = members.map((index) => this.each[index] as Way)
      const paths = members.map((index) => this.paths[index]) as [Path, ...Path[]]
      const known = new Map<Fact, Constraints>()
      return {
        lookup: (fact) => remember(known, fact, () => joinFact(paths, fact)),
        condition: ways.map(({ condition }) => condition).reduce(joinConditions),
      }
    })
  }
}

const valueOn = <T>(path: Path, cell: Cell<T>): T => (path.writes.get(cell) as T | undefined) ?? cell.previous

/** Joins paths while every cell still has the value from before them. Each alternative keeps its own path's facts. */
export function joinPaths(paths: readonly [Path, ...Path[]]): Pick<Path, "writes" | "value"> {
  const writes = new Map<AnyCell, unknown>()
  const changed = new Set<AnyCell>()
  let facts = 0
  for (const path of paths) {
    for (const cell of path.writes.keys()) {
      if (cell.keepsHighest)
        writes.set(cell, highest(writes.get(cell) as Value | undefined, paths, cell as Cell<Value>))
      else if (cell.holds !== "constraints") changed.add(cell)
      else if (++facts && !writes.has(cell)) {
        const known = joinFact(paths, cell as Fact)
        if (known !== cell.current) writes.set(cell, known)
      }
    }
  }
  spend(facts / 8)
  if (facts > 2) keepCases(paths, writes)
  const { value: first } = paths[0]
  const isOneResult =
    (first.kind === "literal" || first.kind === "unknown") && paths.every(({ value }) => value === first)
  if (!changed.size && isOneResult) return { writes, value: first }

  const ways = new Ways(paths, writes)
  for (const cell of changed) writes.set(cell, joinCell(ways, cell))
  return { writes, value: isOneResult ? first : union(ways.byContent(({ value }) => value).map(refreshed)) }
}

function highest(known: Value | undefined, paths: readonly Path[], cell: Cell<Value>): Value {
  if (known) return known
  let most: Value = UNDEFINED
  for (const path of paths) {
    const value = valueOn(path, cell)
    if (Number(constantOf(value) ?? -1) > Number(constantOf(most) ?? -1)) most = value
  }
  return most
}

/** Where a list is empty or an object is missing, every constraint holds of its members, since there are none. */
function knownOn(path: Path, fact: Fact): Constraints {
  const written = path.writes.get(fact) as Constraints | undefined
  if (written) return written
  for (let { holder } = fact; holder; holder = holder.holder) if (valueOn(path, holder).absent) return ABSENT
  return fact.value
}

function joinFact(paths: readonly [Path, ...Path[]], fact: Fact): Constraints {
  let known = knownOn(paths[0], fact)
  for (let index = 1; index < paths.length && known !== NOTHING; index++)
    known = join(known, knownOn(paths[index] as Path, fact))
  return known
}

function factsOf({ writes }: Path): PathCondition {
  const facts: Assumption[] = []
  for (const [cell, known] of writes)
    if (cell.holds === "constraints") facts.push({ fact: cell as Fact, known: known as Constraints })
  return facts
}

/** Adds to the joined facts the cases of each model value, and each choice, on which the paths differ. */
function keepCases(paths: readonly [Path, ...Path[]], joined: Map<AnyCell, unknown>): void {
  const lookup: Lookup = (fact) => (joined.get(fact) as Constraints | undefined) ?? fact.value
  let facts: PathCondition[] | undefined
  for (const [cell, value] of paths[0].writes) {
    const key = cell as Fact
    const first = value as Constraints
    if (cell.holds !== "constraints") continue
    if (!paths.some((path) => differs(first, valueOn(path, key)))) continue
    for (const { fact, known } of casesBy(key, (facts ??= paths.map(factsOf)), lookup))
      joined.set(fact, meet(lookup(fact), known))
  }
}

function wayOf(path: Path, joined: Path["writes"], branch: PathCondition): Way {
  const learnt = factsOf(path).filter(({ fact, known }) => known !== (joined.get(fact) ?? fact.current))
  return { lookup: (fact) => valueOn(path, fact), condition: meetConditions(trimmed(learnt), branch) }
}

const refreshed = ({ value, lookup, condition }: Way & Option): Option => ({ value: refresh(value, lookup), condition })

function joinCell(ways: Ways, cell: AnyCell): unknown {
  const contents = ways.byContent((path) => (cell.born <= path.endedAt ? valueOn(path, cell) : undefined))
  const [first] = contents
  if (first && contents.length === 1 && cell.holds === "value" && !hasTaint(first.value as Value)) return first.value
  if (cell.holds === "items") return joinItems(contents as (Way & Option<Item[]>)[])
  const [before, values] = [cell.previous as Value, contents as (Way & Option)[]]
  const isAppended = values.some(({ value }) => value.kind === "text")
  return isAccumulated(before) && first && !isAppended
    ? joinAccumulated(values as [Way & Option])
    : joinAppended(before, values.map(refreshed))
}
