import type { ts } from "ts-morph"
import type { Cell, Value } from "./values.js"

export interface Variable {
  readonly cell: Cell<Value>
  /** Declared with `let` or `var`, and the type written there. */
  readonly mutable?: boolean
  readonly type?: ts.TypeNode
}

/** An import, which is looked up on each read so that cycles and later assignments are seen. */
export interface Link {
  readonly read: () => Value
}

export class Scope {
  private variables: Map<string, Variable | Link> | undefined

  constructor(
    readonly source: ts.SourceFile,
    readonly parent?: Scope,
    /** `var` declarations land in the nearest scope of a function or a module. */
    readonly holdsVars = false,
  ) {}

  child(holdsVars = false): Scope {
    return new Scope(this.source, this, holdsVars)
  }

  declare(name: string, variable: Variable | Link): void {
    ;(this.variables ??= new Map()).set(name, variable)
  }

  own(name: string): Variable | Link | undefined {
    return this.variables?.get(name)
  }

  entries(): Iterable<[string, Variable | Link]> {
    return this.variables ?? []
  }

  find(name: string): Variable | Link | undefined {
    return this.variables?.get(name) ?? this.parent?.find(name)
  }

  forVars(): Scope {
    return this.holdsVars || !this.parent ? this : this.parent.forVars()
  }
}
