import type { Finding } from "./result.js"

/** A finding's message without the advice at its end. */
export function problemOf({ message, advice }: Finding): string {
  return message.slice(0, message.length - advice.length).trimEnd()
}
