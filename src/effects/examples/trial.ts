import type { ApiCall, CallResult, Observer } from "../../evaluate/evaluator.js"
import { endReplay } from "../../evaluate/replay/request.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Span } from "../../facts/source.js"
import { readerOf } from "../apis/index.js"
import { teamReader } from "../apis/team.js"
import { newMemory, type Reader, Scan } from "../scan.js"
import { FILLER } from "./arguments.js"
import type { Target } from "./attack.js"

/** The runtime's APIs that hand text on as it is, or only show it. Any other may change it, or throw. */
const CARRIERS = new RegExp(
  `^(?:${[
    String.raw`\?|console|process\.(?:std(?:out|err)|nextTick|on|once|emit)|set(?:Timeout|Interval|Immediate)`,
    "queueMicrotask|timers|events|stream|readline|string_decoder|zlib|util.(?:promisify|callbackify|parseArgs)",
    "Buffer|buffer|Uint8Array|Text(?:En|De)coder|Blob|File|Response|Headers|FormData|(?:Readable|Writable|Transform)Stream",
    "Event|CustomEvent|EventTarget|AbortController|Symbol|WeakRef|Intl.ListFormat|Object|Array|String|Promise|Iterator",
    String.raw`bun\.file|opencode:context`,
  ].join("|")})(?!\\w)`,
)

const FILE_SYSTEM = /^(?:fs|fs-extra)\b/

const isSame = (a: Span, b: Span): boolean => a.start === b.start && a.end === b.end && a.file === b.file

/** A package that is given an argument may refuse it, and nothing shows what it accepts. */
const handsOnFiller = ({ module, arguments: given }: ApiCall): boolean =>
  module !== "" && !FILE_SYSTEM.test(module) && given.some((each) => each.constant() === FILLER)

/** Watches one replay. `atSink` says whether the call is what it was looking for, which ends the replay. */
export function watchFor(
  { effect, hazard, sink }: Target & { readonly sink: Span },
  settings: AnalysisSettings,
  atSink: (call: ApiCall, read: Reader) => boolean,
): Observer {
  return (call): CallResult | undefined => {
    const read = teamReader(call, settings) ?? readerOf(call)
    const isAtSink = isSame(call.span, sink)
    if (read && isAtSink && [call.span, ...call.stack].some((span) => isSame(span, effect.span)) && atSink(call, read))
      endReplay()
    // A path is meant to name a file that exists, so the checks of the file system pass.
    const isHarmless = isAtSink || CARRIERS.test(call.name) || (hazard.kind === "path" && FILE_SYSTEM.test(call.module))
    if (!isHarmless && (call.isTainted || (!read && handsOnFiller(call)))) endReplay()
    if (!read) return undefined
    const scan = new Scan(call, newMemory(), false)
    read(scan)
    return scan.actions.length > 0 ? { kind: "clean" } : undefined
  }
}
