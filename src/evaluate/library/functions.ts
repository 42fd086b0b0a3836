import type { Call, Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { globalFunctions } from "./globals.js"
import { jsonFunctions } from "./json.js"
import { objectFunctions } from "./objects.js"
import { pathFunctions } from "./paths.js"
import { predicateFunctions } from "./predicates.js"
import { reflectFunctions } from "./reflect.js"
import { urlFunctions } from "./urls.js"

export type LibraryFunction = (machine: Machine, call: Call) => Value

/** Each key lists API names, with spaces between them. */
export type Functions = Readonly<Record<string, LibraryFunction>>

let byName: Map<string, LibraryFunction> | undefined

/** The evaluator's own version of an API that only computes. */
export function libraryFunction(name: string): LibraryFunction | undefined {
  byName ??= new Map(
    [
      globalFunctions(),
      objectFunctions(),
      jsonFunctions(),
      pathFunctions(),
      predicateFunctions(),
      reflectFunctions(),
      urlFunctions(),
    ]
      .flatMap((table) => Object.entries(table))
      .flatMap(([names, run]) => names.split(" ").map((each) => [each, run] as const)),
  )
  return byName.get(name)
}
