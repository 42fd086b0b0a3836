import type { ts } from "ts-morph"
import type { Gap, Span } from "../../facts/source.js"
import type { ObjectValue, Scope, Value } from "../domain/values.js"
import type { Import, Module } from "../evaluator.js"

/** One of the project's files, from the moment that its loading starts. */
export interface ModuleRecord {
  readonly file: string
  readonly namespace: ObjectValue
  readonly imports: Import[]
  /** The names that it exports as types only, which an import may name without failing. */
  readonly typeNames: Set<string>
  source?: ts.SourceFile
  scope?: Scope
  literals?: Module["literals"]
  /** `module.exports`, which is what `require` gives. */
  commonJs?: Value
  failure?: Module["failure"]
  bundled?: Module["bundled"]
  throws?: Span
  gaps?: readonly Gap[]
  isLoaded: boolean
}
