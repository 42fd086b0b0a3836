import type { LibraryFunction } from "./arguments.js"
import { assertionFunctions } from "./assertions.js"
import { compilerFunctions } from "./compiled.js"
import { globalFunctions } from "./globals.js"
import { jsonFunctions } from "./json.js"
import { objectFunctions } from "./objects.js"
import { pathFunctions } from "./paths.js"
import { predicateFunctions } from "./predicates.js"
import { promiseFunctions } from "./promises.js"
import { reflectFunctions } from "./reflect.js"
import { urlFunctions } from "./urls.js"

let byName: Map<string, LibraryFunction> | undefined

/** The evaluator's own version of an API that only computes. */
export function libraryFunction(name: string): LibraryFunction | undefined {
  byName ??= new Map(
    [
      assertionFunctions(),
      compilerFunctions(),
      globalFunctions(),
      objectFunctions(),
      jsonFunctions(),
      pathFunctions(),
      predicateFunctions(),
      promiseFunctions(),
      reflectFunctions(),
      urlFunctions(),
    ]
      .flatMap((table) => Object.entries(table))
      .flatMap(([names, run]) => names.split(" ").map((each) => [each, run] as const)),
  )
  return byName.get(name)
}
