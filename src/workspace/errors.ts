import { getSystemErrorMap } from "node:util"

/** A mistake in how the linter was called or configured. Its message is meant for the user. */
export class UsageError extends Error {
  override readonly name = "UsageError"
  /** The message line by line. A line break inside one of these came from a user's text. */
  readonly lines: readonly string[]

  constructor(headline: string, details: readonly string[] = []) {
    const lines = [headline, ...details.map((detail) => `  ${detail}`)]
    super(lines.join("\n"))
    this.lines = lines
  }
}

/** Why something failed, in a few words: "permission denied" for a system error, else its message. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  const { errno } = error as NodeJS.ErrnoException
  return (errno !== undefined && getSystemErrorMap().get(errno)?.[1]) || error.message
}
