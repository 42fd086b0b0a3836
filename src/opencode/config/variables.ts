/** An `{env:NAME}` or `{file:path}`, which OpenCode replaces in the raw text before it parses. */
export interface Variable {
  readonly start: number
  readonly end: number
  /** The path of a `{file:…}` that OpenCode will read; absent when it is in a comment or holds a variable itself. */
  readonly file?: string
}

const ENVIRONMENT = /\{env:[^}]{1,1000}\}/g
const FILE = /\{file:[^}]{1,1000}\}/g

export const holdsVariable = (text: string): boolean => /\{(env|file):[^}]/.test(text)

/** The variables in a string of the config, each with the name or the path that it holds. */
export const variablesIn = (text: string): { kind: "env" | "file"; name: string }[] =>
  Array.from(text.matchAll(/\{(env|file):([^}]{1,1000})\}/g), ([, kind, name = ""]) => ({
    kind: kind === "env" ? "env" : "file",
    name,
  }))

/** A wildcard pattern for all that a text can become. */
export const withWildVariables = (text: string): string => text.replace(ENVIRONMENT, "*").replace(FILE, "*")

/** Digits are valid JSON inside a string and outside one, and the same number of them keeps every position. */
const digits = (token: string): string => token.replace(/[^\n]/g, "1")

/** Makes the text parseable without looking any variable up. */
export function maskVariables(text: string): { masked: string; variables: Variable[] } {
  if (!holdsVariable(text)) return { masked: text, variables: [] }
  const found: Variable[] = []
  const masked = text
    .replace(ENVIRONMENT, (token, start: number) => {
      found.push({ start, end: start + token.length })
      return digits(token)
    })
    .replace(FILE, (token, start: number) => {
      const literal = text.startsWith(token, start) && !inLineComment(text, start)
      found.push({ start, end: start + token.length, file: literal ? token.slice("{file:".length, -1) : undefined })
      return digits(token)
    })
  return { masked, variables: outermost(found) }
}

const COMMENT_START = /[ \t]*\/\//y

function inLineComment(text: string, offset: number): boolean {
  COMMENT_START.lastIndex = text.lastIndexOf("\n", offset) + 1
  return COMMENT_START.test(text)
}

function outermost(variables: Variable[]): Variable[] {
  let reached = 0
  return variables
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => {
      const outer = start >= reached
      reached = Math.max(reached, end)
      return outer
    })
}
