/** How a language writes strings and comments. Each alternative matches one whole string or comment, or one left open. */
export const SQL_TOKENS = /--[^\n]*|\/\*[^]*?\*\/|(['"`])(?:(?!\1)[^])*(\1)?/g
export const CODE_TOKENS = /(?<=^|\s)(?:#|\/\/)[^\n]*|("""|'''|['"`])(?:\\[^]|(?!\1)[^])*(\1)?/g

/** The quote that is still open at the end of the source. */
export function openQuote(source: string, tokens: RegExp): string | undefined {
  const [, opening, closing] = [...source.matchAll(tokens)].at(-1) ?? []
  return closing === undefined ? opening : undefined
}
