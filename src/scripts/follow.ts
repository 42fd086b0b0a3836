import { basename } from "node:path"
import { CallView } from "../evaluate/call-view.js"
import type { Site } from "../evaluate/domain/code.js"
import { serialOf } from "../evaluate/domain/keys.js"
import { hasTaint } from "../evaluate/domain/text-taints.js"
import { anyOf } from "../evaluate/domain/union.js"
import { SOME_STRING, type Value } from "../evaluate/domain/values.js"
import type { ApiCall, Observer } from "../evaluate/evaluator.js"
import { STOPS_AT } from "../evaluate/limits.js"
import type { Machine } from "../evaluate/machine.js"
import { loaderOf } from "../evaluate/modules/loader.js"
import { Task } from "../evaluate/task.js"
import type { Text } from "../evaluate/text.js"
import { startOf } from "../facts/source.js"
import { remember } from "../util/remember.js"
import type { Language } from "./front-end.js"
import { frontEndFor } from "./front-ends.js"
import { assignedVariables, commandLines, inputOf, keyOfText } from "./inputs.js"
import type { Launch } from "./launch.js"
import { type Place, projectOf } from "./locate.js"
import { OptionalFlags } from "./optional-flags.js"
import { type Inputs, processOf, readScript } from "./process.js"

/** Scripts that start scripts are followed this far. */
const DEEPEST_LAUNCH = 5

/** A script that is being analysed. The scripts that it starts inherit from it. */
interface Running {
  readonly launch: Launch
  readonly inputs: Inputs
  readonly depth: number
}

const running = new WeakMap<Task, Running>()
/** The launches that one run of an entry point has followed, by the task of that run and of each of its scripts. */
const followed = new WeakMap<Task, Set<string>>()

export const machineOf = (call: ApiCall): Machine => (call as CallView).machine
const siteOf = (call: ApiCall): Site => (call as CallView).call

/** Where the commands of a call are started from. */
export function placeOf(call: ApiCall): Place | undefined {
  if (!(call instanceof CallView)) return undefined
  const machine = machineOf(call)
  const { files } = loaderOf(machine).options
  const callers = [...new Set([...call.stack, call.span].map(({ file }) => file))].reverse()
  const outer = running.get(machine.task)?.launch.place
  const root = outer?.root ?? projectOf(files, machine.task.file ?? callers.at(-1) ?? call.span.file)
  return { files, root, folder: outer?.folder ?? root, callers }
}

export function noteMissingScript(call: ApiCall, name: string): void {
  const message = `Model text goes into the script \`${name}\`, which could not be found.`
  machineOf(call).noteGap(`script ${name}`, siteOf(call), message)
}

/** Shows the script's calls as made on behalf of the call that started it. */
function onBehalfOf(start: ApiCall, language: Language, observer: Observer): Observer {
  const outer = [...start.stack, start.span]
  return (call) => {
    const script = { language: call.script?.language ?? language, start }
    return observer(
      Object.create(call, { stack: { value: [...outer, ...call.stack] }, script: { value: script } }) as ApiCall,
    )
  }
}

function inputsOf(
  start: ApiCall,
  { file, words, input, variables, written }: Launch,
  inherited: Inputs | undefined,
): Inputs {
  const machine = machineOf(start)
  const script = `\`${basename(file)}\``
  const given = (text: Text, step: string): Value => inputOf(machine, text, siteOf(start), step)
  const own = [...variables].map(([name, text]): [string, Value] => [
    name,
    given(text, `It is passed to ${script} in \`${name}\``),
  ])
  const inputs = input.map((text) => given(text, `It is written to the standard input of ${script}`))
  const contentOf = (texts: readonly Text[]): Value =>
    anyOf(texts.map((text) => given(text, `It is in a file that ${script} reads`)))
  return {
    written: new Map([...written].map(([path, texts]) => [path, contentOf(texts)])),
    arguments: words.map((word) => given(word, `It is passed to ${script}`)),
    input: inputs.length ? anyOf(inputs) : (inherited?.input ?? SOME_STRING),
    variables: new Map([...(inherited?.variables ?? []), ...assignedVariables(machine), ...own]),
  }
}

/** A call in a loop starts its script again and again, and so does a script that starts itself. */
function isNew(task: Task, start: ApiCall, { file, entry, words, input, variables }: Launch): boolean {
  const texts = [words, input, [...variables.values()]].map((list) => list.map(keyOfText))
  const calls = running.has(task) ? [start.span] : [...start.stack, start.span]
  const gates = start.gates.map((list) => list.map(serialOf))
  const key = JSON.stringify([file, entry, texts, [...variables.keys()], calls, gates])
  const keys = remember(followed, task, () => new Set<string>())
  return !keys.has(key) && Boolean(keys.add(key))
}

/** For the launches of one call, the runs so far that left no gap. */
const completeRuns = new WeakMap<readonly Launch[], OptionalFlags[]>()

/**
 * Analyses a script as part of the run that starts it. That run's observer hears of the script's calls. `all` are the
 * shapes that the same call's command line can have.
 */
export function followLaunch(start: ApiCall, launch: Launch, all: readonly Launch[]): void {
  const runs = remember(completeRuns, all, () => [])
  for (const line of commandLines(launch.words).map((words) => ({ ...launch, words }))) {
    const flags = new OptionalFlags(line, all)
    if (!runs.some((run) => run.covers(line)) && follow(start, line, flags)) runs.push(flags)
  }
}

const spentOnScripts = new WeakMap<Machine, number>()
/** The scripts that ran out of steps after the project's allowance was spent. Their next launch gets fewer. */
const exhausted = new WeakMap<Machine, Set<string>>()

/** Says whether the script was analysed now, and in full. */
function follow(start: ApiCall, launch: Launch, flags: OptionalFlags): boolean {
  const machine = machineOf(start)
  const { state, task: outer } = machine
  const frontEnd = frontEndFor(launch.language)
  if (!frontEnd || !isNew(outer, start, launch)) return false
  const parent = running.get(outer)
  const depth = (parent?.depth ?? 0) + 1
  const task = new Task(outer.kind, onBehalfOf(start, launch.language, outer.observer), state.clock, outer.file)
  const inputs = inputsOf(start, launch, parent?.inputs)
  task.declared = outer.declared
  const isLate = (spentOnScripts.get(machine) ?? 0) > STOPS_AT.repeatsOfAllScripts
  task.stepsWithRepeats = isLate ? STOPS_AT.repeatsPerLateScript : STOPS_AT.repeatsPerScript
  for (const [gate, cell] of outer.passedGates) task.passedGates.set(gate, cell)
  running.set(task, { launch, inputs, depth })
  if (parent) followed.set(task, followed.get(outer) ?? new Set())

  const run = (): void => {
    const script = readScript(machine, launch.place.files, launch.file)
    if (script) frontEnd.run(processOf(machine, launch, script, inputs, flags))
  }
  const stopped = remember(exhausted, machine, () => new Set<string>())
  const lateSteps = stopped.has(launch.file) ? STOPS_AT.repeatsPerLateScript : STOPS_AT.stepsPerLateScript
  const problem =
    depth > DEEPEST_LAUNCH
      ? `is started through more than ${DEEPEST_LAUNCH} other scripts`
      : state.scratch(() => machine.perform(task, isLate ? lateSteps : STOPS_AT.stepsPerRun, run))
  spentOnScripts.set(machine, (spentOnScripts.get(machine) ?? 0) + task.spent)
  if (isLate && task.spent >= lateSteps) stopped.add(launch.file)
  if (problem) task.noteFailure({ span: startOf(launch.file), message: `it ${problem}` })
  // A script that gets no model text holds no flow, however little of it was read.
  if ([...inputs.arguments, inputs.input, ...inputs.variables.values(), ...inputs.written.values()].some(hasTaint))
    for (const [key, gap] of task.gaps) outer.gaps.set(key, gap)
  return task.gaps.size === 0
}
