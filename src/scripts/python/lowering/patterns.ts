import { ts } from "ts-morph"
import { around, childAt, childOf, inside, splitAt, type Syntax } from "../syntax/tree.js"
import { condition } from "./conditions.js"
import type { Names } from "./names.js"
import {
  assigned,
  block,
  constant,
  declared,
  every,
  inTurn,
  name,
  nothing,
  operate,
  statement,
  withValue,
} from "./nodes.js"
import { elementAt, unpacked } from "./targets.js"

type Subject = () => ts.Expression

const withoutCommas = (nodes: readonly Syntax[]): Syntax[] => nodes.filter(({ type }) => type !== ",")

/** The value of `-1`, `"text"` or `Colour.RED`. */
function valueIn({ children }: Syntax, names: Names): ts.Expression {
  const [head, ...members] = children.filter(({ type }) => type !== ".") as [Syntax, ...Syntax[]]
  if (head.type === "ArithOp") return operate("unary", head, "-", names.value(members[0] as Syntax))
  const properties = members.filter(({ type }) => type === "PropertyName")
  return names.value(properties.reduce((holder, member) => around("MemberExpression", [holder, member]), head))
}

const isInstance = (place: Syntax, subject: Subject, type: ts.Expression): ts.Expression =>
  operate("hasShape", place, subject(), "instance", type)

function sequence(place: Syntax, elements: readonly Syntax[], subject: Subject, names: Names): ts.Expression {
  const rest = elements.findIndex(({ type }) => type === "StarPattern")
  const shape = rest < 0 ? "exactly" : "at least"
  return every([
    operate("hasShape", place, subject(), shape, constant(elements.length - Number(rest >= 0))),
    withValue(place, unpacked(place, subject(), elements.length, rest), (items) =>
      every(elements.map((element, index) => test(element, () => elementAt(items(), index), names))),
    ),
  ])
}

function mapping(pattern: Syntax, subject: Subject, names: Names): ts.Expression {
  const entries = splitAt(inside(pattern), ",").map((run) => {
    const [first, last] = [run[0] as Syntax, run.at(-1) as Syntax]
    if (first.type === "**") return test(last, subject, names)
    const key = (): ts.Expression => (first.children.length ? valueIn(first, names) : names.value(first))
    const isThere = operate("compare", first, "in", key(), subject())
    return every([isThere, test(last, () => operate("item", first, subject(), key()), names)])
  })
  return every([operate("hasShape", pattern, subject(), "mapping", nothing()), ...entries])
}

function instance(pattern: Syntax, subject: Subject, names: Names): ts.Expression {
  const head = childAt(pattern, 0)
  const fields = withoutCommas(inside(childAt(pattern, 1))).map((field, index) => {
    const isNamed = field.type === "KeywordPattern"
    const key = isNamed ? childAt(field, 0).text : `#${index}`
    return test(isNamed ? childAt(field, -1) : field, () => operate("attribute", field, subject(), key), names)
  })
  return every([
    isInstance(pattern, subject, head.children.length ? valueIn(head, names) : names.value(head)),
    ...fields,
  ])
}

/** An empty pattern, such as `[]` or `str()`, is parsed as an expression. */
function capture(target: Syntax, subject: Subject, names: Names): ts.Expression {
  if (target.type === "CallExpression") return isInstance(target, subject, names.value(childAt(target, 0)))
  if (target.type === "DictionaryExpression") return mapping(target, subject, names)
  if (target.type !== "VariableName") return sequence(target, [], subject, names)
  return target.text === "_" ? constant(true) : inTurn([names.write(target, subject()), constant(true)])
}

/** Tests a value against a pattern, and binds the pattern's names on the way. */
function test(pattern: Syntax, subject: Subject, names: Names): ts.Expression {
  switch (pattern.type) {
    case "CapturePattern":
      return capture(childAt(pattern, 0), subject, names)
    case "StarPattern":
      return test(childAt(pattern, 1), subject, names)
    case "AsPattern":
      return every([test(childAt(pattern, 0), subject, names), capture(childAt(pattern, -1), subject, names)])
    case "OrPattern":
      return pattern.children
        .filter(({ type }) => type !== "LogicOp")
        .map((each) => test(each, subject, names))
        .reduce((before, each) => ts.factory.createLogicalOr(before, each))
    case "SequencePattern":
      return childAt(pattern, 0).type === "(" && pattern.children.length === 3
        ? test(childAt(pattern, 1), subject, names)
        : sequence(pattern, withoutCommas(inside(pattern)), subject, names)
    case "MappingPattern":
      return mapping(pattern, subject, names)
    case "ClassPattern":
      return instance(pattern, subject, names)
    default:
      return operate("compare", pattern, "==", subject(), valueIn(pattern, names))
  }
}

export function matchStatement(node: Syntax, names: Names): ts.Statement {
  const held = `$subject${node.from}`
  const subject = (): ts.Expression => name(held)
  const start = assigned(held, names.value(childAt(node, -2)))
  const clauses = childAt(node, -1).children.flatMap((clause) => {
    if (clause.type !== "MatchClause") return []
    const guard = childOf(clause, "Guard")
    const patterns = clause.children.slice(1, guard ? -2 : -1)
    const matches =
      patterns.length > 1
        ? sequence(clause, withoutCommas(patterns), subject, names)
        : test(patterns[0] as Syntax, subject, names)
    const passes = guard ? every([matches, condition(childAt(guard, 1), names)]) : matches
    return { passes, body: block(names.body(childAt(clause, -1))) }
  })
  const chain = clauses.reduceRight<ts.Statement | undefined>(
    (otherwise, { passes, body }) => ts.factory.createIfStatement(passes, body, otherwise),
    undefined,
  )
  return block([declared([held]), statement(start), ...(chain ? [chain] : [])])
}
