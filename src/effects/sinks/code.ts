import type { ModelPart, Text } from "../../evaluate/text.js"
import { allows, denies, failedGuard, quoting, type Attempt } from "../guards.js"
import { canHold, canHoldUnescaped, dropLead, leadOf, LETTERS, slotsOf, type Slot } from "../parts.js"
import type { Scan } from "../scan.js"
import { choosingSlots } from "./path.js"
import { CODE_TOKENS, openQuote } from "./quotes.js"

/** Languages that run code inside double quotes. */
const INTERPOLATES = new Set(["perl", "php", "ruby"])

const INLINE_MODULE = /^data:\w+\/(?:java|type)script[^,]*,/i

const ATTEMPTS: readonly Attempt[] = [
  { is: denies, name: "The deny-list", flaw: "misses the many other ways to write the same code" },
  {
    is: (check) => check.kind === "replace" || check.kind === "json",
    name: "The escaping",
    flaw: "does not fit the quotes that surround the value",
  },
  { is: allows, name: quoting("The test", " for"), flaw: "still admits code" },
]

export function evaluate(scan: Scan, text: Text, program?: string, inBrowser?: boolean): void {
  const action = scan.act("code", [text], program)
  for (const slot of slotsOf(text, "code")) {
    if (!addsCode(slot, program)) continue
    const whole = slot.before === "" && slot.after === ""
    scan.expose(action, slot.part, { kind: "code", whole, program, inBrowser }, failedGuard(slot.part, ATTEMPTS))
  }
}

export function importModule(scan: Scan, specifier: Text): void {
  const header = INLINE_MODULE.exec(leadOf(specifier))?.[0]
  if (header) return evaluate(scan, dropLead(specifier, header.length))
  for (const source of scan.writtenTo(specifier)) evaluate(scan, source)
  const slots = choosingSlots(specifier, "code")
  if (slots.length === 0) return
  const action = scan.act("code", [specifier])
  for (const { part } of slots) scan.expose(action, part, { kind: "module" })
}

function addsCode({ part, before }: Slot, program = ""): boolean {
  const quote = openQuote(before, CODE_TOKENS)?.[0]
  const interpolates = INTERPOLATES.has(program)
  if (quote === undefined) return isJson(part) ? interpolates : isExpressive(part)
  const starters = quote === "`" ? "$" : quote === '"' && interpolates ? "$#@" : ""
  return canHoldUnescaped(part, quote + starters)
}

/** JSON is a literal in JavaScript, and near enough in Python. */
const isJson = (part: ModelPart): boolean => part.limits.checks?.at(-1)?.kind === "json"

/** Arithmetic and a lone name are harmless. Brackets alone can spell any JavaScript. */
const isExpressive = (part: ModelPart): boolean =>
  canHold(part, "[") || (canHold(part, LETTERS) && canHold(part, "(`=;"))
