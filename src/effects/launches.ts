import { join } from "node:path"
import { sourceOfBuilt } from "../evaluate/modules/workspaces.js"
import type { Text } from "../evaluate/text.js"
import type { Language } from "../scripts/front-end.js"
import { frontEndFor } from "../scripts/front-ends.js"
import { languageOfInterpreter, languageOfName, languageOfProgram } from "../scripts/languages.js"
import type { Target } from "../scripts/launch.js"
import { locate, movedTo, type Place } from "../scripts/locate.js"
import { binNamed, memberNamed, type PackageScript, packageScriptNamed } from "../scripts/node-targets.js"
import { entryPointNamed, moduleNamed } from "../scripts/python-targets.js"
import { constantOf, dropLead, isModel, leadOf, outline } from "./parts.js"
import type { Scan } from "./scan.js"
import type { Surroundings } from "./shell/run.js"

// Finds the project's own code behind a command line. Each `start…` function says whether the analysis goes on inside
// it. Where it does not, the model's text is handed to a program whose behaviour is not known.

/** A command line, from the word after the one that names the code. */
export interface Invocation {
  readonly scan: Scan
  readonly words: readonly Text[]
  readonly surroundings: Surroundings
}

const PYTHON_RUNNER = /^(?:uvx?|poetry|pipenv|pipx|pdm|hatch|pixi|conda|mamba|micromamba)$/
const NODE_RUNNER = /^(?:npx|bunx|pnpx|npm|pnpm|yarn|bun)$/
/** What these start lies in a container or on another machine, so the project need not have it. */
const RUNS_ELSEWHERE = /^(?:ssh|adb|wsl|docker|docker-compose|podman|nerdctl|kubectl|oc)$/
/** The options with which a runner moves to another folder, or to a member of the workspace. */
const MOVES = /^(?:--(?:cwd|dir|directory|prefix|project|chdir|filter|workspace)|-[CFw])(?:=(.*))?$/

const SPELLINGS: Partial<Record<Language, (path: string) => string[]>> = {
  javascript: (path) => ["", ".ts", ".js", ".mjs", "/index.ts", "/index.js"].map((ending) => path + ending),
  python: (path) => [path, join(path, "__main__.py")],
}

function placeOf({ scan, surroundings }: Omit<Invocation, "words">): Place | undefined {
  const move = (place: Place, folder: Text): Place => {
    const member = memberNamed(place, constantOf(folder) ?? "")
    return member ? { ...place, folder: member } : movedTo(place, folder)
  }
  const place = scan.place()
  return place && (surroundings.moves ?? []).reduce(move, place)
}

/** The folders that the options of a runner name, as in `uv run --directory api` or `npm --prefix web`. */
export function movesIn(name: string, words: readonly Text[]): Text[] {
  if (!PYTHON_RUNNER.test(name) && !NODE_RUNNER.test(name) && name !== "env") return []
  return words.flatMap((word, index): Text[] => {
    const match = MOVES.exec(constantOf(word) ?? "")
    return match ? [match[1] ? [{ kind: "literal", text: match[1] }] : (words[index + 1] ?? [])] : []
  })
}

function start({ scan, words, surroundings }: Invocation, place: Place, targets: readonly Target[]): boolean {
  const { input, variables } = surroundings
  const { written } = scan.memory
  const read = targets.filter(({ language }) => frontEndFor(language))
  for (const target of read) scan.launches.push({ ...target, place, words, input, variables, written })
  return read.length > 0
}

/** All that a process gets: its arguments, the written files that they name, its input and its environment. */
export function textsGivenTo({ scan, words, surroundings }: Invocation): Text[] {
  const files = words.map((word) => {
    const option = /^-[\w-]+=/.exec(leadOf(word))?.[0]
    return option ? dropLead(word, option.length) : word
  })
  // The parameters of an enclosing shell are kept among the variables, and no process inherits them.
  const variables = [...surroundings.variables].filter(([name]) => !/^\d/.test(name)).map(([, text]) => text)
  return [...words, ...files.flatMap((file) => scan.writtenTo(file)), ...surroundings.input, ...variables]
}

function noteMissing(invocation: Invocation, name: string): false {
  const { scan, surroundings } = invocation
  const given = textsGivenTo(invocation)
  const isRemote = surroundings.parents?.some((parent) => RUNS_ELSEWHERE.test(parent))
  if (!isRemote && given.some((text) => text.some(isModel))) scan.missingScripts.push(name)
  return false
}

/** Starts a file, with an interpreter or else by its own name. */
export function startFile(invocation: Invocation, path: Text, interpreter?: string): boolean {
  const place = placeOf(invocation)
  const language = interpreter === undefined ? undefined : languageOfInterpreter(interpreter)
  if (!place || (interpreter !== undefined && !language) || invocation.scan.writtenTo(path).length) return false
  const { found, missing } = locate(place, path, language && SPELLINGS[language])
  const source = missing && sourceOfBuilt(place.files, place.folder, missing)
  const targets = (source ? [source] : found).flatMap((file) => {
    // Bun runs a shell script too.
    const own =
      interpreter === "bun" ? (languageOfName(file) ?? language) : (language ?? languageOfProgram(place.files, file))
    return own ? { file, language: own } : []
  })
  if (missing && !source && (languageOfName(missing) ?? (language && missing.includes("/"))))
    return noteMissing(invocation, missing)
  return start(invocation, place, targets)
}

/** Starts what `python -m` names. */
export function startModule(invocation: Invocation, name: Text): boolean {
  const place = placeOf(invocation)
  const target = place && moduleNamed(place, outline(name))
  return target ? start(invocation, place, [target]) : false
}

/** Starts a program that may be the project's own: a file, or a command that one of its manifests declares. */
export function startProgram(invocation: Invocation, word: Text, name: string | undefined): boolean {
  const parents = invocation.surroundings.parents ?? []
  const isPath = outline(word).includes("/") || languageOfName(outline(word)) !== undefined
  if (isPath && !/^\/(?:usr|bin|opt)\b/.test(leadOf(word)) && startFile(invocation, word)) return true
  const place = name && (!isPath || /bin\/[^/]+$/.test(outline(word))) ? placeOf(invocation) : undefined
  if (!place || !name) return false
  const underRunner = isPath || parents.some((parent) => PYTHON_RUNNER.test(parent))
  const entryPoint = entryPointNamed(place, name, underRunner)
  if (entryPoint)
    return entryPoint === "missing" ? noteMissing(invocation, name) : start(invocation, place, [entryPoint])
  const file = binNamed(place, name)
  if (!file) return false
  if (place.files.kind(file) !== "file") return noteMissing(invocation, name)
  const language = languageOfProgram(place.files, file)
  return start(invocation, place, language ? [{ file, language }] : [])
}

/** The line that a name stands for under `scripts` in `package.json`. */
export function packageScriptOf(invocation: Omit<Invocation, "words">, name: string): PackageScript | undefined {
  const place = placeOf(invocation)
  return place && packageScriptNamed(place, name)
}
