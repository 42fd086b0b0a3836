import type { View } from "../../evaluate/view.js"
import type { Schema } from "../../facts/schema.js"
import type { Gap, Span } from "../../facts/source.js"
import { ignoreEffects } from "../tools/loader.js"
import { functionsOf, isNothing, isOpaque, itemsOf, textOf } from "../tools/values.js"
import type { Harness } from "./harness.js"
import { advertisedSchema, enforcedSchema } from "./input.js"
import { declaredBy, type Declaration } from "./sdk.js"
import type { Registered } from "./startup.js"

/** One tool that a server may offer, with the entry point that a call of it runs. */
export interface Offer {
  /** Undefined for the tools whose names could not be evaluated. */
  readonly name: string | undefined
  readonly declaration?: Declaration
  readonly span: Span
  readonly definition: View
  readonly handler: View
  readonly schema?: Schema
  readonly schemaEnforced: boolean
  readonly gaps: readonly Gap[]
}

const gapAt = (span: Span, message: string): Gap => ({ span, message, extent: "value" })

const NO_NAMES = "The names of some of this MCP server's tools could not be evaluated."

/** The tools that a server's registrations come to. */
export function offersOf(registrations: readonly Registered[], harness: Harness): Offer[] {
  const listed = registrations.filter(({ kind }) => kind === "list").flatMap((list) => listedBy(list, harness))
  return registrations.flatMap((registration) => {
    if (registration.kind === "tool") return registeredTools(registration.declaration, registration, harness)
    return registration.kind === "call" ? dispatchedTools(listed, registration, harness) : []
  })
}

function handlerGaps({ handler, span }: Registered): Gap[] {
  const isLost = handler.options().some((option) => isOpaque(option) && !wrapsFunction(option))
  return isLost ? [gapAt(span, "This handler could not be evaluated, so what it does was not checked.")] : []
}

/** A package's wrapper, such as `limit(handler)`, is followed into the function that it was given. */
const wrapsFunction = (value: View): boolean =>
  value
    .api()
    ?.earlierArguments.at(-1)
    ?.some((given) => functionsOf(given).length > 0) ?? false

function registeredTools(declaration: Declaration, registration: Registered, harness: Harness): Offer[] {
  const { handler } = registration
  const { input, inputSpan, span } = declaration
  const schema = enforcedSchema(input, inputSpan)
  const definition = harness.tool(handler, input !== undefined && !isNothing(input))
  const gaps = handlerGaps(registration)
  if (!schema)
    gaps.push(gapAt(inputSpan, "The tool's arguments could not be evaluated, so their schema was not checked."))
  return [...new Set(declaration.name.options().map(textOf))].map((name) => ({
    name,
    declaration,
    span,
    definition,
    handler,
    schema,
    schemaEnforced: true,
    gaps: name === undefined ? [...gaps, gapAt(span, NO_NAMES)] : gaps,
  }))
}

/** The entries of the list of tools. Undefined stands for those that could not be evaluated. */
function listedBy({ handler, span }: Registered, harness: Harness): (Declaration | undefined)[] {
  const { result, gaps } = harness.list(handler, ignoreEffects)
  const lists = result?.get("tools").options() ?? []
  const items = lists.flatMap(itemsOf).flatMap((item) => item.options())
  const objects = items.filter((item, at) => item.kind === "object" && items.findIndex((it) => it.is(item)) === at)
  const isWhole = result !== undefined && gaps.length === 0 && ![...lists, ...items].some(isOpaque)
  return [...objects.map((item) => declaredBy(item, span)), ...(isWhole ? [] : [undefined])]
}

/** OpenCode offers the model only the tools that are listed, so the handler is run once for each listed name. */
function dispatchedTools(listed: readonly (Declaration | undefined)[], call: Registered, harness: Harness): Offer[] {
  const { handler } = call
  const common = { handler, schemaEnforced: false, gaps: handlerGaps(call) }
  const offers = new Map<string | undefined, Offer>()
  for (const declaration of listed.length > 0 ? listed : [undefined]) {
    const names = declaration?.name.options() ?? [undefined]
    for (const view of names) {
      const name = view && textOf(view)
      if (offers.has(name)) continue
      if (name === undefined || !declaration) {
        const gaps = [...common.gaps, gapAt(call.span, NO_NAMES)]
        offers.set(undefined, { ...common, name, span: call.span, definition: harness.request(handler), gaps })
        continue
      }
      // An entry with several names is a join of several tools, whose descriptions and schemas cannot be told apart.
      const own = names.length === 1 ? declaration : undefined
      const schema = own && advertisedSchema(own.input, own.inputSpan)
      const definition = harness.request(handler, view)
      offers.set(name, { ...common, name, declaration: own, span: declaration.span, definition, schema })
    }
  }
  return [...offers.values()]
}
