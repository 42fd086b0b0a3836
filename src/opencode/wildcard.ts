/** OpenCode treats both kinds of slash alike, in patterns and in subjects. */
export const withSlashes = (text: string): string => (text.includes("\\") ? text.replaceAll("\\", "/") : text)

/**
 * Whether `pattern` matches the whole of `subject`, as both versions of OpenCode decide it: `*` is any text, `?` is one
 * UTF-16 unit, and a final space and star also match the bare command.
 */
export function matchesWildcard(pattern: string, subject: string): boolean {
  if (pattern === "*") return true
  const glob = withSlashes(pattern)
  const text = withSlashes(subject)
  return matchesWhole(glob, text) || (glob.endsWith(" *") && matchesWhole(glob.slice(0, -2), text))
}

/** Only ever returns to the latest star, so the work is at most the product of the two lengths. */
function matchesWhole(glob: string, text: string): boolean {
  let inGlob = 0
  let inText = 0
  let star = -1
  let starEnd = 0
  while (inText < text.length) {
    const wanted = glob[inGlob]
    if (wanted === "*") {
      star = inGlob++
      starEnd = inText
    } else if (wanted === "?" || wanted === text[inText]) {
      inGlob++
      inText++
    } else if (star >= 0) {
      inGlob = star + 1
      inText = ++starEnd
    } else return false
  }
  while (glob[inGlob] === "*") inGlob++
  return inGlob === glob.length
}
