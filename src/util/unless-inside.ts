const running = new Set<object>()

/** Runs `body`, unless a call with the same key is already running further out. */
export function unlessInside<Result>(key: object, body: () => Result): Result | undefined {
  if (running.has(key)) return undefined
  running.add(key)
  try {
    return body()
  } finally {
    running.delete(key)
  }
}
