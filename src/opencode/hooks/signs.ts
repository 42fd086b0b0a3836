import type { View } from "../../evaluate/view.js"
import { HOST } from "./harness.js"
import { isNothing, optionsOfKind, textOf } from "../tools/values.js"

// Other clients take a hook's refusal from what it returns or sets. OpenCode takes only a throw.

const STOPS_WHEN_SET =
  /^(?:block|deny|denied|abort|cancel|prevent|reject|refuse|skip|stop|error)(?:ed|led|Default|Execution|Reason)?$/
const STOPS_WHEN_FALSE = /^(?:allow|allowed|ok|proceed|continue|approved)$/
const HOLDS_VERDICT = /^(?:decision|action|status|permission|permissionDecision|effect|behavior|result|type)$/
const REFUSING_VERDICT = /^(?:deny|denied|block|blocked|reject|rejected|abort)$/i

export const REFUSING_WORDS = /block|den(?:y|ied)|refus|not (?:allowed|permitted)|forbid|prohibit|protected|dangerous/i

const mayBeSet = (value: View): boolean => value.options().some((it) => !isNothing(it) && it.constant() !== false)

/** The property with which an object says that a call must not go ahead. */
export function refusingKeyOf(value: View): string | undefined {
  const refuses = (key: string, held: View): boolean =>
    (STOPS_WHEN_SET.test(key) && mayBeSet(held)) ||
    (STOPS_WHEN_FALSE.test(key) && held.options().some((it) => it.constant() === false)) ||
    (HOLDS_VERDICT.test(key) && held.options().some((it) => REFUSING_VERDICT.test(textOf(it) ?? "")))
  return optionsOfKind(value, "object")
    .flatMap((object) => [object, ...optionsOfKind(object.get("hookSpecificOutput"), "object")])
    .flatMap((object) => object.keys().filter((key) => refuses(key, object.get(key))))
    .at(0)
}

/** Whether a hook's result is a text or an error that says no. */
export function isRefusingText(result: View): boolean {
  const texts = [...optionsOfKind(result, "string"), ...optionsOfKind(result, "object").map((it) => it.get("message"))]
  return texts.some((it) =>
    it
      .texts()
      .flat()
      .some((part) => part.kind === "literal" && REFUSING_WORDS.test(part.text)),
  )
}

/** Whether a value for a log says that a call is refused, and not that one might be. */
export function announcesRefusal(value: View): boolean {
  const texts = [value, value.get("message"), value.get("body").get("message")].flatMap((it) =>
    optionsOfKind(it, "string"),
  )
  const words = texts
    .flatMap((it) => it.texts().flat())
    .map((part) => (part.kind === "literal" ? part.text : " "))
    .join("")
  return (
    /^\W*(?:\[[^\]]*\]\W*)?(?:[\w-]+:? ){0,2}(?:blocked|blocking|denied|refused|refusing)\b/i.test(words) &&
    !/would|could|not be|dry|warn/i.test(words)
  )
}

/** Whether a value is still the one that the harness took from `host`. */
export const isUntouched = (value: View): boolean =>
  value.options().every((option) => {
    const name = option.api()?.name ?? ""
    return name.startsWith(HOST) && !name.includes("(")
  })

/** Whether a hook has set any property of an object that the harness filled from `host`. */
export const isChanged = (object: View): boolean =>
  optionsOfKind(object, "object").some((it) => it.keys().some((key) => !isUntouched(it.get(key))))
