// For the code that runs on every expression of every tool. In Node 20, the built-in `flatMap` takes half a microsecond
// for each item, and a spread that adds a key takes over one and gives each copy a shape of its own.

/** `list.flatMap(change)`. */
export function flatMap<Item, Result>(
  list: readonly Item[],
  change: (item: Item, index: number) => Result | readonly Result[],
): Result[] {
  const results: Result[] = []
  for (let index = 0; index < list.length; index++) {
    const changed = change(list[index] as Item, index)
    if (!Array.isArray(changed)) results.push(changed as Result)
    else for (const each of changed) results.push(each as Result)
  }
  return results
}

/** `lists.flat()`. */
export const flat = <Item>(lists: readonly (readonly Item[])[]): Item[] => flatMap(lists, (list) => list)

/** `{ ...base, ...changes }`, for the analyser's own objects. */
export const amended = <Base extends object>(base: Base, changes: Partial<NoInfer<Base>>): Base =>
  Object.assign({}, base, changes)
