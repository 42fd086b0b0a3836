export type Group<Item> = [Item, ...Item[]]

/** The items that share a name, in the order in which each name first appears. */
export function groupsOf<Item>(items: Iterable<Item>, nameOf: (item: Item) => unknown): Group<Item>[] {
  const groups = new Map<unknown, Group<Item>>()
  for (const item of items) {
    const name = nameOf(item)
    const group = groups.get(name)
    if (group) group.push(item)
    else groups.set(name, [item])
  }
  return [...groups.values()]
}

export const unique = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)]

/** The first results that are not undefined. The items after them are not tried. */
export function firstFew<Item, Result>(
  items: Iterable<Item>,
  count: number,
  attempt: (item: Item) => Result | undefined,
): Result[] {
  const results: Result[] = []
  for (const item of items) {
    const result = attempt(item)
    if (result !== undefined && results.push(result) === count) break
  }
  return results
}

/** Up to this many findings with one cause are still read one by one. */
const MOST_APART = 3

/** Each item alone, except that a long run with the same cause stays together, to be reported once. */
export function bundlesOf<Item>(items: Iterable<Item>, causeOf: (item: Item) => unknown): Group<Item>[] {
  return groupsOf(items, causeOf).flatMap((group) =>
    group.length > MOST_APART ? [group] : group.map((item): Group<Item> => [item]),
  )
}
