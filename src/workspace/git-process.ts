import { delimiter, dirname, isAbsolute } from "node:path"
import { causeOf, UsageError } from "./errors.js"

const MAX_OUTPUT_MIB = 1024
/** A pipe in the place of one of git's files would keep it waiting for ever. */
const TIMEOUT_MS = 120_000

/** The command line outranks the repository's config, which could name programs for git to run. */
const OPTIONS = [
  "--no-pager",
  "--no-replace-objects",
  ...["core.fsmonitor=", "core.warnAmbiguousRefs=true", "safe.bareRepository=explicit"].flatMap((each) => ["-c", each]),
]

/** In a partial clone, git would fetch a missing object with the programs that the config names for the remote. */
const SETTINGS = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none", GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" }

/** Git sets these for a hook. They would lead it away from the folder that it is asked about. */
const LOCATIONS = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX"]

export interface GitResult {
  readonly output: Buffer
  readonly messages: string
  readonly succeeded: boolean
}

/** Starts git in a repository. Pass only plumbing commands that read, as those run no hook and no filter. */
export function tryGit(root: string, args: readonly string[], input?: string): GitResult {
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process")
  const { stdout, stderr, status, error } = spawnSync("git", ["-C", root, ...OPTIONS, ...args], {
    // Windows looks for a program in the working folder first.
    cwd: dirname(process.execPath),
    env: environment(),
    input: input ?? "",
    maxBuffer: MAX_OUTPUT_MIB * 2 ** 20,
    timeout: TIMEOUT_MS,
  })
  // A git that gives up before it has read its input has said why.
  if (error && !status) throw new UsageError(`Cannot run git: ${causeOf(error)}.`)
  return { output: stdout, messages: stderr.toString(), succeeded: status === 0 }
}

/** @throws {UsageError} that starts with `failure` and ends with git's own words. */
export function runGit(root: string, args: readonly string[], failure: string, input?: string): Buffer {
  const result = tryGit(root, args, input)
  if (result.succeeded) return result.output
  throw new UsageError(`${failure}: ${complaintOf(result)}`)
}

export function complaintOf({ messages }: GitResult): string {
  return /^(?:fatal|error): (.*)/m.exec(messages)?.[1] ?? "git failed."
}

function environment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env)
    .filter(([name]) => !LOCATIONS.includes(name))
    .map(([name, value = ""]) => [name, name.toUpperCase() === "PATH" ? withoutCheckout(value) : value] as const)
  return { ...Object.fromEntries(inherited), ...SETTINGS }
}

/** `npx` puts the checkout's `node_modules/.bin` first, where a change could commit a `git` of its own. */
function withoutCheckout(path: string): string {
  return path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("node_modules"))
    .join(delimiter)
}
