import type { ArithmeticExpression, ArithmeticWord, WordPart } from "unbash"
import type { Site } from "../../evaluate/domain/code.js"
import { taintsIn } from "../../evaluate/domain/heap.js"
import { decided, judge, MAYBE, type Outcomes, truthOf, verdict } from "../../evaluate/domain/outcomes.js"
import { textShapes } from "../../evaluate/domain/shapes.js"
import { allOf, mapOptions } from "../../evaluate/domain/union.js"
import { constantOf, literal, POSITIVE, SOME_NUMBER, stringOf, type Value } from "../../evaluate/domain/values.js"
import type { Shell } from "./shell.js"
import { reportSubscript } from "./sinks.js"
import { parseText } from "./source.js"
import { asText } from "./texts.js"
import { parameterNamed } from "./lookup.js"

/** Expands the parts of a word. It is passed in because words hold arithmetic too. */
export type Expand = (shell: Shell, parts: readonly WordPart[]) => Value

const DEEPEST_VARIABLE = 4
const [ZERO, ONE] = [literal(0), literal(1)]

const OPERATIONS: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
}

const COMPARISONS: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
}

/** Compares numbers. A positive one that is not known behaves as 1 does against 0. */
export function compare(operator: string, a: Value, b: Value): Outcomes {
  const test = COMPARISONS[operator]
  return judge(a, (left) =>
    judge(b, (right) => {
      const [x, y] = [left === POSITIVE && constantOf(right) === 0 ? 1 : constantOf(left), constantOf(right)]
      return test && typeof x === "number" && typeof y === "number" ? decided(test(x, y)) : MAYBE
    }),
  )
}

function compute(operator: string, a: Value, b: Value): Value {
  if (operator in COMPARISONS) return verdict(compare(operator, a, b), ONE, ZERO)
  return mapOptions(a, (left) =>
    mapOptions(b, (right) => {
      const [x, y] = [constantOf(left), constantOf(right)]
      const result = typeof x === "number" && typeof y === "number" ? OPERATIONS[operator]?.(x, y) : undefined
      return result !== undefined && Number.isSafeInteger(result) ? literal(result) : SOME_NUMBER
    }),
  )
}

/** The number that a text spells, without taking it for an expression. */
export const spelledNumber = (text: Value): Value =>
  mapOptions(text, (option) =>
    option === POSITIVE
      ? option
      : /^-?(?:0|[1-9]\d{0,14})$/.test(stringOf(option) ?? "")
        ? literal(Number(stringOf(option)))
        : SOME_NUMBER,
  )

/** Evaluates text where bash wants a number. A name in it stands for a variable, whose text is evaluated in turn. */
export function numberOf(shell: Shell, text: Value, site: Site, depth = 0): Value {
  reportSubscript(shell, text, site)
  return mapOptions(text, (option) => {
    const constant = stringOf(option)?.trim()
    if (constant === "") return ZERO
    const constants = textShapes(option)
      .flat()
      .filter((part) => typeof part === "string")
    const names = depth < DEEPEST_VARIABLE ? (constants.join(" ").match(/\b[a-z_]\w*/gi) ?? []) : []
    const values = names.map((name) => {
      const value = shell.variables.get(name)
      const inside = constant?.includes(`${name}[`) ? taintsIn([value]) : []
      return numberOf(shell, inside.length ? allOf(inside) : asText(value), site, depth + 1)
    })
    if (values[0] && constant === names[0]) return values[0]
    const [, name, operator = "", count] = /^([a-z_]\w*)\s*([-+])\s*(\d+)$/i.exec(constant ?? "") ?? []
    return name && values[0] ? compute(operator, values[0], literal(Number(count))) : spelledNumber(option)
  })
}

export class Arithmetic {
  constructor(
    private readonly shell: Shell,
    private readonly expand: Expand,
    private readonly site: Site,
  ) {}

  evaluate(node: ArithmeticExpression | undefined): Value {
    const { shell, site } = this
    switch (node?.type) {
      case undefined:
        return ZERO
      case "ArithmeticGroup":
        return this.evaluate(node.expression)
      case "ArithmeticWord":
        return numberOf(shell, this.textOf(node), site)
      case "ArithmeticCommandExpansion":
        return numberOf(shell, this.expand(shell, [{ ...node, type: "CommandExpansion", script: node.script }]), site)
      case "ArithmeticTernary":
        return shell.machine.when(
          this.evaluate(node.test),
          () => this.evaluate(node.consequent),
          () => this.evaluate(node.alternate),
        )
      case "ArithmeticUnary": {
        const value = this.evaluate(node.operand)
        if (node.operator === "!") return verdict(truthOf(value), ZERO, ONE)
        if (node.operator.length === 1) return compute(node.operator, ZERO, value)
        const changed = this.assign(node.operand, compute(node.operator.charAt(0), value, ONE))
        return node.prefix ? changed : value
      }
      case "ArithmeticBinary":
        return this.binary(node.operator, node.left, node.right)
    }
  }

  /** Evaluates the text of one word of `let`. */
  evaluateText(text: Value): Value {
    const { shell, site } = this
    const source = stringOf(text) === undefined ? undefined : parseText(`((${stringOf(text)}))`, site)
    const command = source?.script.commands[0]?.command
    if (source && command?.type === "ArithmeticCommand")
      return shell.with({ source }, () => this.evaluate(command.expression))
    const [lead] = textShapes(text)[0] ?? []
    const assigned = typeof lead === "string" ? /^(\w+)\s*[-+*/]?=/.exec(lead)?.[1] : undefined
    numberOf(shell, text, site)
    if (assigned) shell.variables.set(assigned, SOME_NUMBER)
    return SOME_NUMBER
  }

  private binary(operator: string, left: ArithmeticExpression, right: ArithmeticExpression): Value {
    if (operator === "=") return this.assign(left, this.evaluate(right))
    const first = this.evaluate(left)
    const second = (): Value => verdict(truthOf(this.evaluate(right)), ONE, ZERO)
    if (operator === "&&") return this.shell.machine.when(first, second, () => ZERO)
    if (operator === "||") return this.shell.machine.when(first, () => ONE, second)
    const value = this.evaluate(right)
    if (operator === ",") return value
    const assigns = operator.endsWith("=") && !(operator in COMPARISONS)
    return assigns ? this.assign(left, compute(operator.slice(0, -1), first, value)) : compute(operator, first, value)
  }

  private assign(target: ArithmeticExpression, value: Value): Value {
    if (target.type === "ArithmeticWord" && /^\w+$/.test(target.value)) this.shell.variables.set(target.value, value)
    else this.evaluate(target)
    return value
  }

  private textOf({ value, parts }: ArithmeticWord): Value {
    if (parts) return this.expand(this.shell, parts)
    return /^\$(?:\w+|[#?])$/.test(value) ? asText(parameterNamed(this.shell, value.slice(1))) : literal(value)
  }
}
