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
