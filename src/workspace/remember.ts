/** The value that `cache` holds for `key`, computed on first use. */
export function remember<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!cache.has(key)) cache.set(key, compute())
  return cache.get(key) as Value
}
