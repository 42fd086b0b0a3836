import type { ApiCall } from "../evaluate/evaluator.js"
import type { Text } from "../evaluate/text.js"
import type { Span } from "../facts/source.js"
import type { Effect } from "../facts/tool.js"
import type { Target } from "../scripts/launch.js"
import type { Place } from "../scripts/locate.js"
import { commandLinesOf } from "./parts.js"
import { newMemory, Scan, type Action } from "./scan.js"
import { NO_SURROUNDINGS, runCommand, runLine } from "./shell/run.js"

/** What a command does that stands in a config or a Markdown file, where no code is around it. */
export interface ConfiguredRun {
  readonly effects: readonly Effect[]
  /** The words of every program that is started, also through a shell or a wrapper. */
  readonly started: readonly (readonly Text[])[]
  /** The project's own scripts among those, if the place that the command starts in was given. */
  readonly scripts?: readonly Target[]
}

class WordScan extends Scan {
  readonly started: (readonly Text[])[] = []
  startsIn: Place | undefined

  override place(): Place | undefined {
    return this.startsIn
  }

  override act(...[capability, texts, ...rest]: Parameters<Scan["act"]>): Action {
    if (capability === "shell") this.started.push(texts)
    return super.act(capability, texts, ...rest)
  }
}

function run(span: Span, start: (scan: Scan) => void, place?: Place): ConfiguredRun {
  const call: ApiCall = {
    name: "",
    module: "",
    earlierArguments: [],
    arguments: [],
    span,
    spelling: undefined,
    stack: [],
    gates: [],
    isTainted: false,
    whereSkipped: () => {},
    mark: () => false,
    condition: () => undefined,
  }
  const scan = new WordScan(call, newMemory(), false)
  scan.startsIn = place
  start(scan)
  const effects = scan.actions.map(({ words, ...action }) => {
    return { ...action, written: words && commandLinesOf(words), api: action.target ?? "", span, depth: 0, gates: [] }
  })
  return { effects, started: scan.started, scripts: scan.launches }
}

export const readShellText = (line: Text, span: Span): ConfiguredRun =>
  run(span, (scan) => runLine(scan, line, "posix", NO_SURROUNDINGS))

export const readWords = (words: readonly Text[], span: Span, place?: Place): ConfiguredRun =>
  run(span, (scan) => runCommand(scan, words, NO_SURROUNDINGS), place)
