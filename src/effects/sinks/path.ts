import type { Limits, ModelPart, Text } from "../../evaluate/text.js"
import type { FailedGuard, FileAccess, Sink } from "../../facts/tool.js"
import { allows, denies, failedGuard, quoting, type Attempt } from "../guards.js"
import { canHold, canStartWith, isModel, sketch, slotsOf, type Slot } from "../parts.js"
import type { Scan } from "../scan.js"

export interface FileUse {
  readonly access: FileAccess
  /** It takes a folder with all that is in it, so that a bare `..` does harm too. */
  readonly recursive?: boolean
  readonly program?: string
}

const PARENT = /\.\.|\\\.\\\.|\\\.\{2/
const SYSTEM_FOLDER = /\/(?:etc|root|proc|sys|usr)\b|\.ssh\b/
const ROOT_API = /worktree|director|cwd|dirname|import\.meta|homedir|tmpdir|\.HOME$/i

const ATTEMPTS: readonly Attempt[] = [
  {
    is: (check) => check.on === "checked-path",
    name: "This replacement",
    flaw: "comes after the test, and can turn a name that passed into a way out of the folder",
  },
  {
    is: (check, operand) =>
      check.kind === "prefix" && check.matched && check.on === "resolved-path" && !operand.endsWith("/"),
    name: "The `startsWith` test",
    flaw: "has no separator after the folder, so a sibling such as `notes-private` passes for `notes`",
  },
  {
    is: (check, operand) =>
      check.kind === "prefix" && check.matched && !/^(?:[/~.@]|[~.]\/|\w+:\/*)$|^-|\s$/.test(operand),
    name: "The `startsWith` test",
    flaw: "looks at the path before it is resolved, so `..` can follow the expected start",
  },
  {
    is: (check, operand) => check.kind === "replace" && PARENT.test(operand),
    name: "Removing `..`",
    flaw: "is not enough: an absolute path has none, and `....//` becomes `../`",
  },
  {
    is: (check, operand) => check.kind === "replace" && /^\^?\.\*(?:\\\/|\[[\\/]+\])$/.test(operand),
    name: "Removing the folders",
    flaw: "stops at a line break, which `.` does not match without the `s` flag",
  },
  {
    is: (check, operand) => denies(check) && PARENT.test(operand),
    name: "The test for `..`",
    flaw: "misses other ways out, such as an absolute path or a `..` further in",
  },
  {
    is: (check, operand) => denies(check) && SYSTEM_FOLDER.test(operand),
    name: "The deny-list of folders",
    flaw: "leaves every folder that it does not list",
  },
  {
    is: (check, operand) =>
      allows(check) &&
      (check.kind === "substring" ? /\*|\/\w|\w\//.test(operand) : check.kind === "pattern" && /^\^|\//.test(operand)),
    name: quoting("The test", " for"),
    flaw: "still admits a path that leads out of the folder",
  },
]

export function usePath(scan: Scan, text: Text, use: FileUse): void {
  const { access, program, recursive } = use
  const action = scan.act(access === "read" ? "file-read" : "file-write", [text], undefined, {
    path: sketch(text),
    spansProject: spansProject(text),
    words: text.some((part) => isModel(part) && part.limits.oneOf) ? [text] : undefined,
  })
  for (const { part } of escapingSlots(text, "path", recursive)) {
    scan.expose(action, part, { kind: "path", access, program }, loneParent(part, text) ?? failedGuard(part, ATTEMPTS))
  }
}

const PROJECT_WIDE = /^[^/]*(worktree|directory|cwd\(\))\/\*$/

/** What a test that only keeps a path inside its root looks for. */
const ROOT_OR_PARENT = /^(\*?[/\\]?|\.\.[/\\*]?)$/

/** Whether the model names any file of the project, with no limit but that it stay inside. */
function spansProject(text: Text): boolean {
  const isFree = ({ oneOf, chosen, alphabet, safeFor, checks = [] }: Limits): boolean =>
    !oneOf &&
    !chosen &&
    alphabet === undefined &&
    !safeFor &&
    checks.every(({ kind, operand = "" }) => kind === "exists" || ROOT_OR_PARENT.test(operand))
  return (
    PROJECT_WIDE.test(sketch(text)) &&
    text.filter(isModel).every((part) => isFree(part.limits) && isFree(part.declared))
  )
}

/** Text with no separators escapes only by being `..`, which whatever took them out has overlooked. */
function loneParent(part: ModelPart, text: Text): FailedGuard | undefined {
  const { checks = [] } = part.limits
  // A path that is split only to be joined again has met no guard, nor has one in a branch for paths with a slash.
  const isRejoined =
    part.piece === "/first" || text.filter(isModel).filter(({ argument }) => argument === part.argument).length > 1
  const hadSlash = checks.some((check) => allows(check) && check.kind === "substring" && check.operand === "/")
  const isUnguarded = canHold(part, "/") || hadSlash || (isRejoined && !checks.length)
  const span = isUnguarded ? undefined : (checks.at(-1) ?? part.trace().at(-1))?.span
  return span && { span, name: "Keeping separators out", flaw: "still admits `..`, which names the folder above" }
}

/** The model text that can lead a path out of the folder that the code puts it in. */
export const escapingSlots = (text: Text, sink: Sink, recursive = false): Slot[] =>
  slotsOf(text, sink).filter((slot) => !slot.part.limits.contained && (picksRoot(slot) || climbs(slot, recursive)))

/** The model text that picks a program or a module: by its bare name, or by a path that leaves the folder. */
export const choosingSlots = (text: Text, sink: Sink): Slot[] =>
  slotsOf(text, sink).filter(
    (slot) => !slot.part.limits.contained && (slot.before === "" || picksRoot(slot) || climbs(slot, false)),
  )

const picksRoot = ({ part, before }: Slot): boolean =>
  before === "/" ? canHold(part, "/") : before === "" && canStartWith(part, "/")

function climbs({ part, before, after }: Slot, recursive: boolean): boolean {
  if (part.limits.noParentSegment || !canHold(part, ".")) return false
  if (canHold(part, "/")) return true
  const canBeParent = /(?:^|\/)$/.test(before) && canStartWith(part, ".")
  return canBeParent && (after.startsWith("/") || (after === "" && recursive))
}

/** Whether the text is a folder of the project or the user with model text joined on, and so plainly a path. */
export function isJoinedToRoot(text: Text): boolean {
  const index = text.findIndex(isModel)
  return (
    text.some((part) => isModel(part) && part.base) ||
    text.slice(0, Math.max(index, 0)).some((part, at) => {
      const next = text[at + 1]
      return part.kind === "opaque" && ROOT_API.test(part.api ?? "") && next?.kind === "literal" && next.text[0] === "/"
    })
  )
}
