/** The index of the last item that starts at or before `offset`, in a list that is sorted by start; 0 if none does. */
export function indexAt<Item>(items: readonly Item[], offset: number, startOf: (item: Item) => number): number {
  let low = 0
  for (let high = items.length; high - low > 1;) {
    const middle = (low + high) >> 1
    if (startOf(items[middle] as Item) <= offset) low = middle
    else high = middle
  }
  return low
}
