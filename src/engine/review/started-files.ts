import { resolve } from "node:path"
import type { Project } from "../../facts/project.js"
import { startOf } from "../../facts/source.js"
import { mapSides, type Difference, type Sides } from "../../policy/changes/change.js"
import { launchesOf } from "../../policy/launches.js"
import { code } from "../../policy/wording.js"
import { relativePath } from "../../workspace/paths.js"
import { essenceOf } from "./code.js"
import type { ReadProject } from "./probes.js"

const SCRIPT_NAME = /\.(?:[cm]?[jt]s|py|rb|pl|php|lua|go|[a-z]{0,2}sh|ps1|jar)$/

/** The paths, from the project's root, of the programs and scripts that its command lines name. */
function startedPaths(project: Project): Set<string> {
  const starters = [...launchesOf(project), ...project.toolset.tools.map(({ behaviour }) => behaviour)]
  const lines = starters.flatMap(({ effects }) =>
    effects.flatMap(({ capability, written = [] }) => (capability === "shell" ? written : [])),
  )
  const { root } = project.layout
  const words = lines.flatMap((line) =>
    line.split(" ").filter((word, index) => SCRIPT_NAME.test(word) || (index === 0 && word.includes("/"))),
  )
  // An unknown folder before a path is nearly always the project's own.
  return new Set(words.map((word) => relativePath(root, resolve(root, word.replace(/^\?\//, "")))))
}

/** The same command line does something else once the script that it names has changed, though no fact shows it. */
export function startedFileChanges(sides: Sides<ReadProject>): Difference[] {
  const paths = mapSides(sides, ({ project }) => startedPaths(project))
  const analysed = new Set(sides.after.project.toolset.files)
  return [...paths.after].flatMap((path): Difference[] => {
    const file = mapSides(sides, ({ project }) => resolve(project.layout.root, path))
    if (!paths.before.has(path) || analysed.has(file.after) || sides.after.files.kind(file.after) !== "file") return []
    const { before, after } = mapSides(sides, ({ files }, side) => essenceOf(files, file[side]).shape)
    if (before === after) return []
    const message = `The project starts ${code(path)}, whose code has changed and is not analysed.`
    return [
      { direction: "changed", kind: "unanalyzed", subject: path, message, side: "after", span: startOf(file.after) },
    ]
  })
}
