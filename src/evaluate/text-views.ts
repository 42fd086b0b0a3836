import type { Note } from "../facts/source.js"
import { amended } from "../util/quick.js"
import { lookupUnder } from "./domain/conditions.js"
import type { Constraints } from "./domain/constraints.js"
import type { FlatPart } from "./domain/shapes.js"
import { spend } from "./domain/steps.js"
import { refreshTaint } from "./domain/taint.js"
import type { Step, Taint } from "./domain/values.js"
import { type Machine, spanAt } from "./machine.js"
import type { Task } from "./task.js"
import type { Limits, ModelPart, Part, Text } from "./text.js"

function limitsOf(known: Constraints, isOpaque = false): Limits {
  if (known.absent) return { type: "string", oneOf: [""] }
  const contained = Boolean(known.contained) || (known.rooted && known.noParentSegment)
  return amended(known, { contained, type: isOpaque ? (known.type ?? "string") : known.type })
}

function traceOf(step: Step | undefined): Note[] {
  return step ? [...traceOf(step.previous), { span: spanAt(step), message: step.message }] : []
}

function pieceOf({ origin: { derivation }, parent }: Taint): string | undefined {
  const outer = parent && pieceOf(parent)
  if (!derivation) return outer
  const { key, on, many } = derivation
  const cuts = /^\.#\d/.test(key) || (on !== undefined && on !== "resolved-path" && !many)
  return cuts ? `${outer ?? ""}/${on === "hostname" ? on : key}` : outer
}

/** Model text, as other layers see it. */
export class TaintView implements ModelPart {
  readonly kind = "model"
  readonly argument: string
  readonly base: string | undefined
  readonly piece: string | undefined
  readonly limits: Limits

  constructor(
    private readonly task: Task,
    private readonly taint: Taint,
  ) {
    const { argument, derivation } = taint.origin
    this.argument = argument || "args"
    this.base = derivation?.base
    this.piece = pieceOf(taint)
    this.limits = limitsOf(taint.known, derivation?.isOpaque)
  }

  get value(): Taint {
    return this.taint
  }

  get declared(): Limits {
    const { taint, task } = this
    return limitsOf(refreshTaint(taint, lookupUnder(task.declared)).known, taint.origin.derivation?.isOpaque)
  }

  trace(): Note[] {
    return traceOf(this.taint.step)
  }
}

export function textOfShape(machine: Machine, shape: readonly FlatPart[]): Text {
  // A reader lexes the constants, and looks at what stands on both sides of each part.
  spend(shape.reduce((sum, part) => sum + (typeof part === "string" ? part.length / 2 : shape.length / 8), 0))
  const parts: Part[] = []
  for (const part of shape) {
    const last = parts.at(-1)
    if (typeof part === "string") {
      if (last?.kind === "literal") parts[parts.length - 1] = { kind: "literal", text: last.text + part }
      else parts.push({ kind: "literal", text: part })
    } else if (part.kind === "unknown") parts.push({ kind: "opaque", api: part.api, value: part })
    else parts.push(part.known.absent ? { kind: "opaque" } : new TaintView(machine.task, part))
  }
  return parts
}
