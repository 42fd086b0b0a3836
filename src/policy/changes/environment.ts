import { subjectOf } from "../../facts/surfaces.js"
import { holdsVariable } from "../../opencode/config/variables.js"
import { groupsOf, unique } from "../groups.js"
import { codeList } from "../wording.js"
import { keptParts, mapSides, type Difference, type Sides } from "./change.js"

/** These decide which code a process loads. */
const LOADERS =
  /^(?:PATH|\w*_OPTIONS|LD_\w+|DYLD_\w+|(?:NODE_|PYTHON|CLASS)PATH|PYTHONSTARTUP|BASH_ENV|RUBYOPT|npm_config_\w+)$/i

/** Compares the variables that each MCP server is given. Their values may be secrets, and are never shown. */
export function environmentChanges(projects: Sides): Difference[] {
  return keptParts(projects, "mcp").flatMap((parts) => {
    const { before, after } = mapSides(parts, ({ environment = {} }) => new Map(Object.entries(environment)))
    const names = unique([...after.keys(), ...before.keys()]).filter((name) => before.get(name) !== after.get(name))
    const isLooser = (name: string): boolean =>
      after.has(name) && (LOADERS.test(name) || holdsVariable(after.get(name) ?? ""))
    return groupsOf(names, isLooser).map((same): Difference => {
      const what = isLooser(same[0])
        ? "now gets code to load, or a value of the user's, through"
        : "now gets another value for"
      const { name: subject, span } = parts.after
      const message = `${subjectOf(parts.after)} ${what} ${codeList(same)}.`
      return { direction: isLooser(same[0]) ? "looser" : "changed", kind: "mcp", subject, message, side: "after", span }
    })
  })
}
