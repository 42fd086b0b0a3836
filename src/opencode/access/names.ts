import type { Dialect } from "../../facts/project.js"

/** The name is the user's, and may be `constructor`. */
const renamed = (names: Readonly<Record<string, string>>, name: string): string =>
  (Object.hasOwn(names, name) ? names[name] : undefined) ?? name

/** The id that a built-in tool of either version has in this one. Any other id stays. */
export const toolNamed = (name: string, { renamedTools }: Dialect): string => renamed(renamedTools, name)

/** The key that restricts what a name of either version stands for. Any other key stays. */
export const keyNamed = (name: string, { renamedKeys }: Dialect): string => renamed(renamedKeys, name)

/** A pattern may start with either name for the home folder. */
export const homeAsTilde = (pattern: string): string => pattern.replace(/^\$HOME(?=\/|$)/, "~")
