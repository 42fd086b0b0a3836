import { setImmediate as nextTurn } from "node:timers/promises"

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const

let holders = 0

/**
 * Keeps Ctrl-C and its kin from ending the process in the middle of a write, and returns the function that lets them
 * through again. Node.js drops a signal whose listener is removed before the event loop turns, so the listener stays
 * until then.
 */
export function holdSignals(): () => Promise<void> {
  if (holders++ === 0) for (const signal of ENDING_SIGNALS) process.on(signal, endBy)
  return async () => {
    await deliverSignals()
    if (--holders === 0) for (const signal of ENDING_SIGNALS) process.off(signal, endBy)
  }
}

/** Ends the process if a signal has been held. The first turn may start after the phase that looks for signals. */
export async function deliverSignals(): Promise<void> {
  await nextTurn()
  await nextTurn()
}

/** A program that embeds the linter and listens itself has heard the signal, and decides what follows. */
function endBy(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return
  process.off(signal, endBy)
  process.kill(process.pid, signal)
}
