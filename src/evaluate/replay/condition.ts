import { flatMap } from "../../util/quick.js"
import type { Origin } from "../domain/values.js"
import type { ArgumentCondition } from "./request.js"

/** Code that walks its input recursively names ever deeper members and copies. */
const DEEPEST = 6

const isMember = (key: string): boolean => key.startsWith(".")

function constantsOf({ fact, children, depth }: Origin): readonly string[] {
  const copies = depth < 2 * DEEPEST ? [...children].filter(([key]) => !isMember(key) || key.startsWith(".#")) : []
  return fact.current.oneOf ?? flatMap(copies, ([, copy]) => constantsOf(copy))
}

/** Takes down what is known of a value on the current path, which is gone once the run has moved on. */
export function conditionOn(origin: Origin): ArgumentCondition {
  const known = origin.fact.current
  const members = [...origin.children].filter(([key]) => isMember(key) && origin.depth < DEEPEST)
  return {
    limits: known,
    presence: known.absent ? "absent" : (known.truthy ?? known.defined) ? "present" : undefined,
    constants: constantsOf(origin),
    excluded: known.isNot ?? [],
    members: new Map(members.map(([key, member]) => [key.slice(1), conditionOn(member)])),
  }
}
