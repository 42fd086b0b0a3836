import { join } from "node:path"
import { HOLE, outline } from "../../effects/parts.js"
import { programName, programNamed } from "../../effects/programs/index.js"
import { readArguments } from "../../effects/shell/arguments.js"
import type { Text } from "../../evaluate/text.js"
import type { UnpinnedPackage } from "../../facts/surfaces.js"
import { configFoldersOf } from "../places.js"
import { Manifests } from "../tools/manifest.js"
import type { Setting } from "./survey.js"

type Unpinned = Pick<UnpinnedPackage, "name" | "pinned">
type Place = Pick<Setting, "files" | "layout">

const LOCAL = /^(?:[.~/]|[a-z]:[\\/]|file:|link:|workspace:)/i
const GIT = /^(?:git\+|git:|git@|(?:github|gitlab|bitbucket):|[\w-]+\/[\w.-]+(?:#|$))|\.git(?:[#@]|$)/
/** A commit, or the tag of a release. */
const GIT_REVISION = /[#@](?:[\da-f]{7,40}|v?\d+\.\d+[\w.+-]*)(?:[#&].*)?$/
const EXACT = /^[=v]?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/

const QUIET_SWITCH = /^(?:-[sqy]|--(?:silent|quiet|yes))$/
/** The options of uv and pipx whose value could be taken for a package. */
const PYTHON_VALUES =
  "--directory --project --with-editable --with-requirements --env-file --constraints --refresh-package"
const NPM_RUNNER = /^(?:npx|bunx|pnpx|npm (?:exec|x)|bun x|(?:pnpm|yarn) dlx)\b/
const PYTHON_RUNNER = /^(?:uvx|uv tool run|pipx run)\b/
const CONTAINER_RUNNER = /^(?:docker|podman) run\b/

function unpinnedRepository(specifier: string, mark: string): Unpinned | undefined {
  if (GIT_REVISION.test(specifier)) return undefined
  const name = specifier.replace(/#.*|(?<=\.git)@.*/, "")
  return { name, pinned: `${name}${mark}<commit>` }
}

/** For a specifier as npm takes it. A range or a tag such as `latest` leaves the choice open too. */
export function unpinnedNpmPackage(written: string): Unpinned | undefined {
  const specifier = written.replace(/^(?:(?:@[\w.-]+\/)?[\w.-]+@(?=npm:|git|https?:|file:))?(?:npm:|jsr:)?/, "")
  if (LOCAL.test(specifier) || /[{$]/.test(specifier) || specifier.includes(HOLE)) return undefined
  if (GIT.test(specifier)) return unpinnedRepository(specifier, "#")
  const [, name, version = ""] = /^((?:@[\w.-]+\/)?[\w.-]+)(?:@(.*))?$/.exec(specifier) ?? []
  return name === undefined || EXACT.test(version) ? undefined : { name, pinned: `${name}@1.2.3` }
}

function unpinnedPythonPackage(specifier: string): Unpinned | undefined {
  if (LOCAL.test(specifier) || /[{$]/.test(specifier) || specifier.includes(HOLE)) return undefined
  if (specifier.includes("git+")) return unpinnedRepository(specifier, "@")
  const [, name, version = ""] = /^([\w.-]+)(?:\[[^\]]*\])?((?:[@=<>~!].*)?)$/.exec(specifier) ?? []
  return name === undefined || /^(?:===?|@)v?\d[^*,]*$/.test(version) ? undefined : { name, pinned: `${name}==1.2.3` }
}

/** The values of an option that names the package in place of the first operand. */
function valuesOf(words: readonly string[], ...options: string[]): string[] {
  return words.flatMap((word, index) => {
    const [option = "", glued] = word.split(/=(.*)/s)
    return options.includes(option) ? (glued ?? words[index + 1] ?? []) : []
  })
}

/** The packages that one program fetches with no fixed version. */
export function unpinnedIn(place: Place, [first = [], ...written]: readonly Text[]): Unpinned[] {
  const program = programName(first) ?? ""
  // In `pnpm --silent dlx`, a switch stands before the subcommand.
  const rest = written.slice(written.findIndex((word) => !QUIET_SWITCH.test(outline(word))))
  const words = [program, ...rest.map(outline)]
  const line = words.slice(0, 3).join(" ")
  const runner = [NPM_RUNNER, PYTHON_RUNNER, CONTAINER_RUNNER].find((pattern) => pattern.test(line))
  if (!runner) return namedBesideProgram(line, words)
  if (runner === CONTAINER_RUNNER) return unpinnedImage(program, rest)

  // All of these runners read their options alike.
  const given = rest.slice((runner.exec(line)?.[0].split(" ").length ?? 1) - 1)
  const npx = programNamed("npx")
  const row = { ...npx, values: `${npx?.values ?? ""} ${PYTHON_VALUES}` }
  const operand = readArguments(program, row, given).find(({ role }) => role === "package")
  const options = given.slice(0, operand && given.length - operand.tail.length - 1).map(outline)
  if (options.some((option) => /^--(?:no-install|no|offline)$/.test(option))) return []
  const named = valuesOf(options, ...(runner === NPM_RUNNER ? ["-p", "--package"] : ["--from", "--spec"]))
  const specifiers = named.length > 0 ? named : operand ? [outline(operand.word)] : []
  if (runner === PYTHON_RUNNER) return specifiers.flatMap((specifier) => unpinnedPythonPackage(specifier) ?? [])
  const fetched = specifiers.filter((specifier) => line.includes(" dlx") || !isInstalled(place, specifier))
  return fetched.flatMap((specifier) => unpinnedNpmPackage(specifier) ?? [])
}

/** These also run local code, and fetch only what is marked as a package. */
function namedBesideProgram(line: string, words: readonly string[]): Unpinned[] {
  if (line.startsWith("deno run"))
    return words.filter((word) => /^(?:npm|jsr):/.test(word)).flatMap((word) => unpinnedNpmPackage(word) ?? [])
  if (line.startsWith("uv run")) return valuesOf(words, "--with").flatMap((word) => unpinnedPythonPackage(word) ?? [])
  const [, name] = (line.startsWith("go run") && /^(.+)@(?:latest|main|master)$/.exec(words[2] ?? "")) || []
  return name ? [{ name, pinned: `${name}@v1.2.3` }] : []
}

/** A bare name runs the project's own copy, where the project depends on one. */
function isInstalled({ files, layout }: Place, name: string): boolean {
  const manifests = new Manifests(files)
  const from = join(configFoldersOf(layout)[0] ?? layout.root, "package.json")
  const packages = name === "tsc" ? ["typescript"] : [name, `@${name}/test`, `@${name}/cli`]
  return packages.some((each) => manifests.rangeOf(each, from, layout.folders.at(-1)) !== undefined)
}

/** An image with no registry or owner in its name is most likely built on this machine. */
function unpinnedImage(program: string, words: readonly Text[]): Unpinned[] {
  const found = readArguments(program, programNamed(program) ?? {}, words)
  const image = outline(found.find(({ isOperand }) => isOperand)?.word ?? [])
  const [, name] = /^([\w.:-]+(?:\/[\w.-]+)+)(?::latest)?$/.exec(image) ?? []
  return name && !name.startsWith("localhost") ? [{ name, pinned: `${name}:1.2.3` }] : []
}
