interface Cache<Key, Value> {
  get(key: Key): Value | undefined
  has(key: Key): boolean
  set(key: Key, value: Value): unknown
}

/** The value that a map or a weak map holds for `key`, computed on first use. */
export function remember<Key, Value>(cache: Cache<Key, Value>, key: Key, compute: () => Value): Value {
  const kept = cache.get(key)
  if (kept !== undefined || cache.has(key)) return kept as Value
  const value = compute()
  cache.set(key, value)
  return value
}
