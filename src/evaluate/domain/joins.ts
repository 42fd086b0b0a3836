import { differs } from "./cases.js"
import type { AnyCell, Cell } from "./cell.js"
import { joinAppended } from "./concat.js"
import { casesBy, type Lookup, meetConditions, onBranch, trimmed } from "./conditions.js"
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
import { spend } from "./steps.js"
import { refresh, union } from "./union.js"
import type { Item, Option, Value } from "./values.js"

/** One way through a stretch of code: what it wrote, and its result. */
export interface Path {
  readonly writes: ReadonlyMap<AnyCell, unknown>
  readonly value: Value
  readonly endedAt: number
}

/** A path, and what sets it apart from the others that it is joined with. */
interface Way {
  readonly path: Path
  readonly lookup: Lookup
  readonly condition: PathCondition
}

const valueOn = <T>(path: Path, cell: Cell<T>): T => (path.writes.get(cell) as T | undefined) ?? cell.value

/** Joins paths while every cell still has the value from before them. Each alternative keeps its own path's facts. */
export function joinPaths(paths: readonly [Path, ...Path[]]): Pick<Path, "writes" | "value"> {
  const writes = new Map<AnyCell, unknown>()
  const changed = new Set<AnyCell>()
  let facts = 0
  for (const path of paths) {
    for (const cell of path.writes.keys()) {
      if (cell.holds !== "constraints") changed.add(cell)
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

  const choice = newChoice()
  const ways = paths.map((path, index) => wayOf(path, writes, onBranch(choice, index)))
  for (const cell of changed) writes.set(cell, joinCell(ways, cell))
  const result = ({ path, condition, lookup }: Way): Option => ({ value: refresh(path.value, lookup), condition })
  return { writes, value: isOneResult ? first : union(ways.map(result)) }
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
  return { path, lookup: (fact) => valueOn(path, fact), condition: meetConditions(trimmed(learnt), branch) }
}

function joinCell(allWays: readonly Way[], cell: AnyCell): unknown {
  const ways = allWays.filter(({ path }) => cell.born <= path.endedAt)
  if (cell.holds === "items")
    return joinItems(
      ways.map(({ path, condition, lookup }) => ({ value: valueOn(path, cell) as Item[], condition, lookup })),
    )
  return joinAppended(
    cell.value as Value,
    ways.map(({ path, condition, lookup }) => ({ value: refresh(valueOn(path, cell) as Value, lookup), condition })),
  )
}
