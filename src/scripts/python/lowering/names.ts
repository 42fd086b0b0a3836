import type { ts } from "ts-morph"
import type { Syntax } from "../syntax/tree.js"
import { assigned, at, name, operate } from "./nodes.js"

/** The evaluator declares these two in every function. */
export const variableNamed = (text: string): string => (text === "this" || text === "arguments" ? `${text}_` : text)

/** A second name of a module's variable, which no function's own variable hides. */
export const globalNamed = (text: string): string => `global ${text}`

/** The parts of the lowering call each other through this table, so that their imports run one way. */
export interface Lowering {
  expression(node: Syntax, names: Names): ts.Expression
  /** The statements of a file or of a `Body`. */
  statements(body: Syntax, names: Names): ts.Statement[]
}

/** The names of one module, class, function or comprehension, as far as its code has been lowered. */
export class Names {
  readonly bound = new Set<string>()
  /** The names in `global` and `nonlocal` statements. */
  readonly foreign = new Map<string, "global" | "nonlocal">()
  /** For each loop around the code, the label that its `break` goes to if the loop has an `else`. */
  readonly loops: (string | undefined)[] = []
  /** The variables that hold the exceptions which are being handled. */
  readonly errors: string[] = []
  /** The first parameter of a function, which `super()` takes for the instance. */
  receiver: string | undefined
  yields = false
  catches = false

  constructor(
    readonly lowering: Lowering,
    readonly kind: "module" | "class" | "function" | "comprehension",
    readonly outer?: Names,
    /** For a class, the variable that holds it while its body runs. */
    readonly holder?: string,
  ) {}

  inner(kind: Names["kind"], holder?: string): Names {
    return new Names(this.lowering, kind, this, holder)
  }

  /** The nearest that is no comprehension. `:=` and `yield` belong to it. */
  get owner(): Names {
    return this.kind === "comprehension" && this.outer ? this.outer.owner : this
  }

  get module(): Names {
    return this.outer?.module ?? this
  }

  get enclosingClass(): string | undefined {
    return this.holder ?? this.outer?.enclosingClass
  }

  value(node: Syntax): ts.Expression {
    return this.lowering.expression(node, this)
  }

  body(node: Syntax): ts.Statement[] {
    return this.lowering.statements(node, this)
  }

  read(node: Syntax): ts.Expression {
    const { text } = node
    if (this.kind === "comprehension" && this.outer && !this.bound.has(text)) return this.outer.read(node)
    if (this.holder && this.bound.has(text)) return operate("attribute", node, name(this.holder), text)
    return at(node, name(this.foreign.get(text) === "global" ? globalNamed(text) : variableNamed(text)))
  }

  write(node: Syntax, value: ts.Expression): ts.Expression {
    const { text } = node
    const foreign = this.foreign.get(text)
    if (!foreign) this.bound.add(text)
    if (!foreign && this.holder) return operate("setAttribute", node, name(this.holder), text, value)
    if (foreign === "global") this.module.bound.add(text)
    const variable = foreign === "global" ? globalNamed(text) : variableNamed(text)
    return at(node, assigned(variable, operate("named", node, text, value)))
  }
}
