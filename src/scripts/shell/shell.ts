import type { AndOr, CompoundList, Function as Definition, PipelineNode, Script, Statement } from "unbash"
import type { AnyCell, Cell } from "../../evaluate/domain/cell.js"
import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import type { Region, State } from "../../evaluate/domain/state.js"
import { EMPTY_STRING, FALSE, SOME_BOOLEAN, TRUE, type Value } from "../../evaluate/domain/values.js"
import type { Machine } from "../../evaluate/machine.js"
import { remember } from "../../util/remember.js"
import type { ScriptProcess } from "../front-end.js"
import type { Extent, ShellSource } from "./source.js"
import { UNSET, Variables } from "./variables.js"

export type Runnable = Script | CompoundList | Statement | AndOr | PipelineNode

export interface Loop {
  readonly breakTo: Region
  readonly continueTo: Region
}

/** What holds for the length of one command, such as where its output goes. */
export interface Context {
  readonly source: ShellSource
  readonly input: Cell<Value>
  /** Absent where nothing reads the output. */
  readonly output: Cell<Value> | undefined
  readonly errors: Cell<Value> | undefined
  readonly exitTo: Region | undefined
  readonly returnTo: Region | undefined
  readonly loops: readonly Loop[]
  /** The status is being tested, so a failure does not end the shell under `set -e`. */
  readonly isTested: boolean
  readonly isSubshell: boolean
  /** The actions of `trap`, which may run whenever this shell ends. */
  readonly traps: (() => void)[]
  /** The functions and the sourced files that are running, each with a summary of its arguments. */
  readonly calls: readonly string[]
}

/** The state of one shell. A command's status is a value that is truthy where the command succeeded. */
export class Shell {
  readonly machine: Machine
  readonly state: State
  readonly variables: Variables
  /** Holds the positional parameters as a list, or as several where `shift` has differed between paths. */
  readonly parameters: Cell<Value>
  readonly status: Cell<Value>
  readonly exitsOnError: Cell<Value>
  /** The working folder, as a path from the one that the script starts in. */
  readonly folder: Cell<Value>
  readonly definitions: { readonly node: Definition; readonly source: ShellSource }[] = []
  /** The status of the last command substitution, which a bare assignment takes for its own. */
  substituted: Value = TRUE
  /** Keeping `$?` costs a write for each command, so it starts only with a file that can read it. */
  keepsStatus = false
  context: Context
  private readonly functions = new Map<string, Cell<Value>>()
  private readonly files = new Map<string, Cell<Value>>()
  /** The cells that a subshell shares with its parent. */
  private readonly shared = new WeakSet<AnyCell>()

  constructor(
    readonly process: ScriptProcess,
    source: ShellSource,
    /** Commands, words and substitutions are mutually recursive, so the lower modules reach commands through this. */
    private readonly execute: (shell: Shell, node: Runnable) => Value,
  ) {
    const { machine } = process
    const { state } = machine
    this.machine = machine
    this.state = state
    this.variables = new Variables(machine)
    this.parameters = state.cell(machine.array(process.arguments))
    this.status = state.cell(SOME_BOOLEAN)
    this.exitsOnError = state.cell(FALSE)
    this.folder = state.cell(EMPTY_STRING)
    this.context = {
      source,
      input: this.stream(process.input),
      output: undefined,
      errors: undefined,
      exitTo: undefined,
      returnTo: undefined,
      loops: [],
      isTested: false,
      isSubshell: false,
      traps: [],
      calls: [],
    }
  }

  run(node: Runnable): Value {
    return this.state.isDead() ? TRUE : this.execute(this, node)
  }

  /** Runs a whole file, or the text of an `eval`. */
  runSource(source: ShellSource): Value {
    this.keepsStatus ||= /\$\{?\?|\b(?:return|exit)[ \t]*(?:$|[;}&|)#])/m.test(source.text)
    return this.with({ source }, () => this.run(source.script))
  }

  siteOf(node: Extent): Site {
    return this.context.source.siteOf(node)
  }

  with<Result>(changes: Partial<Context>, body: () => Result): Result {
    const { context } = this
    this.context = { ...context, ...changes }
    const result = body()
    this.context = context
    return result
  }

  /** Runs a command whose status decides what comes next. */
  test(node: Runnable): Value {
    return this.with({ isTested: true }, () => this.run(node))
  }

  stream(content: Value): Cell<Value> {
    const cell = this.state.cell(content)
    this.shared.add(cell)
    return cell
  }

  print(...texts: readonly (Value | string)[]): void {
    const { output } = this.context
    if (output) this.state.write(output, concat(refresh(output.value), ...texts))
  }

  /** Runs `body`, and gives what it printed beside its status. */
  capture(body: () => Value): { readonly status: Value; readonly printed: Value } {
    const output = this.stream(EMPTY_STRING)
    const status = this.with({ output }, body)
    return { status, printed: refresh(output.value) }
  }

  exit(status: Value): Value {
    if (this.context.exitTo) this.state.jump(this.context.exitTo, status)
    return status
  }

  /** Runs the whole life of a shell, up to `exit` and the traps that follow. */
  untilExit(body: () => Value, isSubshell: boolean): Value {
    const { state } = this
    const traps: Context["traps"] = []
    const exitTo = state.open()
    const fresh = { exitTo, returnTo: undefined, loops: [], isSubshell }
    const status = state.close(exitTo, this.with({ ...fresh, traps }, body))
    for (const trap of traps) state.perhaps(() => this.untilExit(() => (trap(), TRUE), isSubshell))
    return status
  }

  /** What a subshell's tests have shown stays known, and what it assigned is forgotten. */
  subshell(body: () => Value): Value {
    const { state } = this
    const region = state.open()
    const status = state.close(region, this.untilExit(body, true))
    for (const [cell, before] of state.changesSince(region)) if (!this.shared.has(cell)) state.write(cell, before)
    return status
  }

  /** Holds the index of a function in `definitions`, or is unset. */
  functionNamed(name: string): Cell<Value> {
    return remember(this.functions, name, () => this.state.cell(UNSET, this.machine.task.owner))
  }

  functionNames(): string[] {
    return [...this.functions].flatMap(([name, cell]) => (cell.value === UNSET ? [] : name))
  }

  /** Holds what the script has written to a file, or is unset. */
  fileNamed(path: string): Cell<Value> {
    const cell = remember(this.files, path, () => this.state.cell(UNSET, this.machine.task.owner))
    this.shared.add(cell)
    return cell
  }
}
