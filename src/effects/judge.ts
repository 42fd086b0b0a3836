import { withChoicesVaried } from "../evaluate/domain/shapes.js"
import type { ApiCall, Gate } from "../evaluate/evaluator.js"
import type { Hazard, Sink } from "../facts/tool.js"
import type { Launch } from "../scripts/launch.js"
import { noteFetchedCode } from "./fetched.js"
import { type Action, type Exposure, type Memory, type Reader, Scan } from "./scan.js"
import { whereOmitted } from "./unshown.js"

/** Most specific first: where one argument can do several kinds of harm in a call, the first is the one to report. */
const SINKS: Record<Hazard["kind"], Sink> = {
  command: "shell",
  "shell-text": "shell",
  program: "shell",
  "command-syntax": "shell",
  subscript: "shell",
  code: "code",
  module: "code",
  statement: "sql",
  "sql-text": "sql",
  host: "url",
  path: "path",
  option: "option",
  subcommand: "shell",
  "url-path": "url",
  "raw-object": "shell",
}

const RANKING = Object.keys(SINKS)

export interface Verdict extends Exposure {
  readonly sink: Sink
  readonly beneath?: Hazard
  readonly coversOption: boolean
  readonly gates: ApiCall["gates"]
  readonly isSometimesUnshown: boolean
  readonly stoppedBySchema: boolean
}

/** What one call does, and the harm that each argument can do in it. */
export function judge(
  call: ApiCall,
  read: Reader,
  memory: Memory,
): { scan: Scan; actions: Action[]; verdicts: Verdict[] } {
  const asSent = new Scan(call, memory, false)
  read(asSent)
  noteFetchedCode(asSent)
  if (asSent.exposures.length === 0) return { scan: asSent, actions: asSent.actions, verdicts: [] }

  const rescan = (assumeSchema: boolean): Exposure[] => {
    const scan = new Scan(call, { ...memory, written: new Map(memory.written) }, assumeSchema)
    read(scan)
    return scan.exposures
  }
  const asDeclared = rescan(true)
  const unasked = new Map<Gate, Exposure[]>()
  call.whereSkipped((gate) => unasked.set(gate, rescan(false)))
  const verdicts = mostSpecific(asSent.exposures).map((exposure) => {
    const remaining = asDeclared.find((other) => isSameFlow(exposure, other))
    const guard = remaining?.guard ?? exposure.guard
    const beneath = hazardBeneath(exposure, asSent.exposures)
    const coversOption = asSent.exposures.some(
      ({ part, hazard }) =>
        hazard.kind === "option" && hazard !== exposure.hazard && part.argument === exposure.part.argument,
    )
    const isLeft = (others: readonly Exposure[]): boolean =>
      others.some(({ part }) => part.argument === exposure.part.argument)
    const omits = (gate: Gate): boolean => whereOmitted(call, gate, exposure.part.argument, () => isLeft(rescan(false)))
    const showing = call.gates.filter((list) => !list.some(omits))
    const gates = [...showing, ...[...unasked].flatMap(([gate, others]) => (isLeft(others) ? [] : [[gate]]))]
    return {
      ...exposure,
      guard,
      beneath,
      coversOption,
      gates,
      isSometimesUnshown: showing.length < call.gates.length,
      sink: SINKS[exposure.hazard.kind],
      stoppedBySchema: !remaining,
    }
  })
  return { scan: asSent, actions: asSent.actions, verdicts }
}

/** The starts of the project's scripts in one call. What a script does depends on which of its options come together. */
export function launchesIn(scan: Scan, read: Reader): Launch[] {
  if (scan.launches.length === 0) return []
  const varied = new Scan(scan.call, { ...scan.memory, written: new Map(scan.memory.written) }, false)
  withChoicesVaried(() => read(varied))
  return [...scan.launches, ...varied.launches]
}

const isRaw = ({ hazard }: Exposure): boolean => hazard.kind === "raw-object"

/** Hazards of one sink count as one flow, but for those that have a rule of their own. */
const flowKind = ({ hazard: { kind } }: Exposure): string =>
  kind === "raw-object" || kind === "url-path" ? kind : SINKS[kind]

const isSameFlow = (a: Exposure, b: Exposure): boolean =>
  a.part.argument === b.part.argument && flowKind(a) === flowKind(b)

const splitsWords = ({ hazard }: Exposure): boolean => hazard.kind === "option" && hazard.position === "words"

/** What is left once the advice for a shell or for an option has been followed. */
function hazardBeneath({ hazard, part }: Exposure, exposures: readonly Exposure[]): Hazard | undefined {
  if (hazard.kind !== "shell-text" && hazard.kind !== "option") return undefined
  const isLeft = (other: Exposure): boolean =>
    hazard.kind === "option"
      ? other.hazard.kind !== "option" && !isRaw(other)
      : other.hazard.kind === "shell-text"
        ? other.hazard.via !== hazard.via
        : !isRaw(other) && !splitsWords(other)
  return ranked(exposures.filter((other) => other.part.argument === part.argument && isLeft(other)))[0]?.hazard
}

const ranked = (exposures: readonly Exposure[]): Exposure[] => exposures.toSorted((a, b) => rank(a) - rank(b))

/** A write comes before a read, no guard before a weak one, and the whole of a value before a piece of it. */
function rank({ hazard, guard, part }: Exposure): number {
  const isRead = hazard.kind === "path" && hazard.access === "read"
  // Where a program takes a name that can also be an address, its options can do more harm than the address.
  const isName = hazard.kind === "host" && hazard.program !== undefined && hazard.form !== undefined
  return (
    RANKING.indexOf(isName ? "subcommand" : hazard.kind) * 8 +
    Number(isRead) * 4 +
    Number(guard !== undefined) * 2 +
    Number(!!part.piece)
  )
}

/** One exposure for each argument. A `{"raw": …}` object is another way in, unless the text reaches a shell anyway. */
function mostSpecific(exposures: readonly Exposure[]): Exposure[] {
  const kept: Exposure[] = []
  for (const exposure of ranked(exposures)) {
    const rivals = kept.filter(({ part }) => part.argument === exposure.part.argument)
    const isCovered = isRaw(exposure) ? rivals.some(({ hazard }) => SINKS[hazard.kind] === "shell") : rivals.length > 0
    if (!isCovered) kept.push(exposure)
  }
  return kept
}
