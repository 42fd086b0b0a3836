/** A pattern may start with either name for the home folder. */
export const homeAsTilde = (pattern: string): string => pattern.replace(/^\$HOME(?=\/|$)/, "~")
