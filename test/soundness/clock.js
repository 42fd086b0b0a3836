// Timers that keep their order and take no real time, so that a run is quick and always the same.
import { setImmediate as nextTurn } from "node:timers/promises"

/** Streams and blobs take a turn of the event loop or two to answer, with no timer to show for it. */
const QUIET_TURNS = 3
const MOST_TURNS = 5000

export function createClock() {
  const pending = new Set()
  let now = 0

  function schedule(callback, delay, args, repeats) {
    const timer = { due: now + delay, run: () => callback(...args), delay, repeats, unref: () => timer }
    pending.add(timer)
    return timer
  }

  function runEarliest() {
    const timer = [...pending].reduce((earliest, other) => (other.due < earliest.due ? other : earliest))
    now = timer.due
    if (timer.repeats) timer.due += timer.delay
    else pending.delete(timer)
    timer.run()
  }

  const clear = (timer) => void pending.delete(timer)
  return {
    timers: {
      setTimeout: (callback, delay = 1, ...args) => schedule(callback, delay, args, false),
      setInterval: (callback, delay = 1, ...args) => schedule(callback, delay, args, true),
      setImmediate: (callback, ...args) => schedule(callback, 0, args, false),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
    },
    promises: {
      setTimeout: (delay = 1, value) => new Promise((resolve) => schedule(resolve, delay, [value], false)),
      setImmediate: (value) => new Promise((resolve) => schedule(resolve, 0, [value], false)),
    },
    /** Runs timers and pending jobs until the program has nothing left to do. */
    async runUntilIdle() {
      for (let turns = 0, quiet = 0; quiet < QUIET_TURNS; turns++) {
        if (turns > MOST_TURNS) throw new Error("Its timers never stop.")
        await nextTurn()
        quiet = pending.size > 0 ? 0 : quiet + 1
        if (pending.size > 0) runEarliest()
      }
    },
  }
}
