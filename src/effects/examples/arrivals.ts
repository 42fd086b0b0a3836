import type { ApiCall } from "../../evaluate/evaluator.js"
import type { Part, Text } from "../../evaluate/text.js"
import type { View } from "../../evaluate/view.js"
import { append, isModel, literal, sketch } from "../parts.js"
import { newMemory, type Reader, Scan, withLimits } from "../scan.js"
import type { Arrival } from "./attack.js"

/** Shows a reader each sample as constant text, with model text only where the payload stands. */
class PayloadScan extends Scan {
  readonly shown: Text[] = []

  constructor(
    call: ApiCall,
    private readonly payload: string,
  ) {
    super(call, newMemory(), false)
  }

  override texts(view: View | undefined): Text[] {
    const texts = super.texts(view).map((text) => {
      const parts: Part[] = []
      for (const part of text.flatMap((each) => this.spelledOut(each))) append(parts, part)
      return parts
    })
    this.shown.push(...texts)
    return texts
  }

  private spelledOut(part: Part): Part[] {
    if (!isModel(part)) return [part]
    const { sample } = part.limits
    const at = sample?.indexOf(this.payload) ?? -1
    if (sample === undefined || at < 0) return [{ kind: "opaque" }]
    const constant = (text: string): Part[] => (text ? [literal(text)] : [])
    const payload = withLimits(part, { type: "string" })
    return [...constant(sample.slice(0, at)), payload, ...constant(sample.slice(at + this.payload.length))]
  }
}

/** Each place in a call where the payload has arrived unchanged, and the hazard that the sink's own reader sees there. */
export function arrivalsIn(call: ApiCall, read: Reader, payload: string): Arrival[] {
  const scan = new PayloadScan(call, payload)
  read(scan)
  return scan.exposures.flatMap(({ part, hazard }) => {
    const text = scan.shown.find((each) => each.includes(part))
    const at = text?.indexOf(part) ?? 0
    return text ? [{ hazard, before: sketch(text.slice(0, at)), after: sketch(text.slice(at + 1)) }] : []
  })
}
