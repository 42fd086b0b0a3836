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
