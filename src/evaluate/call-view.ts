import type { Span } from "../facts/source.js"
import { flatMap } from "../util/quick.js"
import { remember } from "../util/remember.js"
import type { Site } from "./domain/code.js"
import { type ApiValue, type Call, FALSE, TRUE, type Value } from "./domain/values.js"
import type { ApiCall, Gate } from "./evaluator.js"
import { type Machine, spanAt } from "./machine.js"
import { conditionOn } from "./replay/condition.js"
import type { ArgumentCondition } from "./replay/request.js"
import { methodSpelling } from "./spelling.js"
import type { Api, View } from "./view.js"
import { apiView, ValueView, viewsOf } from "./views.js"

/** A call of an API, as the observer sees it. */
export class CallView implements ApiCall {
  readonly name: string
  readonly module: string
  readonly template: ApiCall["template"]
  readonly gates: ApiCall["gates"]
  readonly arguments: readonly View[]
  readonly earlierArguments: Api["earlierArguments"]
  private ownSpan: Span | undefined

  constructor(
    readonly machine: Machine,
    api: ApiValue,
    readonly call: Call,
    readonly isTainted: boolean,
  ) {
    this.name = api.name
    this.module = api.module
    this.template = call.template
    this.gates = machine.approvals.value.gates ?? []
    this.arguments = viewsOf(machine, call.args, call)
    this.earlierArguments = apiView(machine, api, call).earlierArguments
  }

  get span(): Span {
    return (this.ownSpan ??= spanAt(this.call))
  }

  get spelling(): string | undefined {
    return methodSpelling(this.call.node)
  }

  /** A callback's caller is the call that it stands in, which adds nothing. */
  get stack(): Span[] {
    return flatMap(this.machine.task.stack, ({ caller, closure }) => (isInside(closure, caller) ? [] : spanAt(caller)))
  }

  whereSkipped(look: (gate: Gate) => void): void {
    const { machine, call } = this
    for (const [gate, { value }] of machine.task.passedGates) {
      if (value.kind !== "union") continue
      new ValueView(machine, value, call).forEachOption((passed) => passed.constant() === false && look(gate))
    }
  }

  condition(): ArgumentCondition | undefined {
    const { source } = this.machine.task
    return source && conditionOn(source)
  }

  mark(label: string): boolean {
    const { state, task } = this.machine
    const cell = remember(task.marks, label, () => state.cell(FALSE, task.owner))
    const wasMarked = cell.value !== FALSE
    state.write(cell, TRUE)
    return wasMarked
  }
}

function isInside({ node, scope }: Value & { kind: "function" }, caller: Site): boolean {
  return scope.source === caller.source && node.pos >= caller.node.pos && node.end <= caller.node.end
}
