import type { Cell } from "../../evaluate/domain/cell.js"
import { taintsIn } from "../../evaluate/domain/heap.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { mapOptions } from "../../evaluate/domain/union.js"
import { literal, optionsOf, SOME_STRING, stringOf, type Taint, type Value } from "../../evaluate/domain/values.js"
import type { Machine } from "../../evaluate/machine.js"
import { remember } from "../../util/remember.js"

/** One call of a function. */
interface Frame {
  /** For the cell of each local variable, another that holds its value from before `local`. */
  readonly saved: Map<Cell<Value>, Cell<Value>>
  /** A cell that is as old as the call. */
  readonly owner: Cell<Value>
}

/** Marks a variable that the script has not set, so that it holds whatever the environment has. */
export const INHERITED = "process.env."

export const UNSET = literal(undefined)
const NOT_SAVED = literal(null)
const DEEPEST_REFERENCE = 8

/**
 * A shell's variables. Each holds a string, a list or a table, or is unset. The shell's scope is dynamic, so there is
 * one cell for each name, and `local` only arranges for its old value to come back.
 */
export class Variables {
  /** The names that are exported on some path. */
  readonly exported = new Set<string>()
  exportsAll = false
  private readonly values = new Map<string, Cell<Value>>()
  /** `-i` for a number, or the name that a reference stands for. */
  private readonly attributes = new Map<string, Cell<Value>>()
  private readonly frames: Frame[] = []

  constructor(private readonly machine: Machine) {}

  get isInFunction(): boolean {
    return this.frames.length > 0
  }

  get(name: string): Value {
    const [only, ...others] = this.targetsOf(name)
    const read = (target: string): Value => refresh(this.cellOf(target).value)
    return others.length ? mapOptions(this.attributeOf(name), (each) => read(referredBy(each) ?? name)) : read(only)
  }

  set(name: string, value: Value): void {
    const { state } = this.machine
    const targets = this.targetsOf(name)
    for (const target of targets) {
      if (this.exportsAll) this.exported.add(target)
      if (targets.length > 1) state.add(this.cellOf(target), value)
      else state.write(this.cellOf(target), value)
    }
  }

  attributeOf(name: string): Value {
    const cell = this.attributes.get(name)
    return cell ? refresh(cell.value) : UNSET
  }

  setAttribute(name: string, attribute: Value): void {
    this.machine.state.write(this.attributeCell(name), attribute)
  }

  names(): string[] {
    return [...this.values.keys()]
  }

  /** The model text in all variables. */
  taints(): Taint[] {
    return taintsIn([...this.values.values()].map((cell) => cell.value))
  }

  /** A file that is not read, such as `.env`, may set any variable that is written in capitals. */
  forgetSettings(): void {
    for (const [name, cell] of this.values)
      if (/^(?!IFS$|OPTIND$)[A-Z][A-Z\d_]*$/.test(name) && cell.value.kind === "literal")
        this.machine.state.add(cell, SOME_STRING)
  }

  /** Runs `body`, and then gives each variable that it made local its earlier value. */
  scoped(body: () => Value): Value {
    const frame: Frame = { saved: new Map(), owner: this.machine.state.cell(UNSET) }
    this.frames.push(frame)
    const result = body()
    this.frames.pop()
    for (const [cell, saved] of frame.saved)
      this.machine.state.write(
        cell,
        mapOptions(refresh(saved.value), (old) => (old === NOT_SAVED ? cell.value : old)),
      )
    return result
  }

  /** Makes a variable local. On a path where it was not local yet, it is then unset, unless it `keepsValue`. */
  localize(name: string, keepsValue = false): void {
    const { state } = this.machine
    const frame = this.frames.at(-1)
    if (!frame) return
    for (const cell of [this.cellOf(name), this.attributeCell(name)]) {
      const saved = remember(frame.saved, cell, () => state.cell(NOT_SAVED, frame.owner))
      const [before, now] = [refresh(saved.value), cell.value]
      state.write(
        saved,
        mapOptions(before, (old) => (old === NOT_SAVED ? now : old)),
      )
      if (!keepsValue)
        state.write(
          cell,
          mapOptions(before, (old) => (old === NOT_SAVED ? UNSET : now)),
        )
    }
  }

  private cellOf(name: string): Cell<Value> {
    const { state, task } = this.machine
    return remember(this.values, name, () =>
      state.cell({ kind: "unknown", type: "string", api: INHERITED + name }, task.owner),
    )
  }

  private attributeCell(name: string): Cell<Value> {
    const { state, task } = this.machine
    return remember(this.attributes, name, () => state.cell(UNSET, task.owner))
  }

  /** The variables that a name may stand for, once `declare -n` has made it a reference. */
  private targetsOf(name: string, depth = 0): [string, ...string[]] {
    const targets = optionsOf(this.attributeOf(name)).flatMap(({ value }) => {
      const target = referredBy(value)
      return target && depth < DEEPEST_REFERENCE ? this.targetsOf(target, depth + 1) : name
    })
    return [...new Set(targets)] as [string, ...string[]]
  }
}

const referredBy = (attribute: Value): string | undefined => /^\w+/.exec(stringOf(attribute) ?? "")?.[0]
