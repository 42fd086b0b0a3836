import { ts } from "ts-morph"
import { around, childAt, childOf, splitAt, type Syntax } from "../syntax/tree.js"
import { argumentsIn } from "./calls.js"
import { type Names, variableNamed } from "./names.js"
import {
  assigned,
  at,
  block,
  constant,
  declared,
  name,
  nothing,
  operate,
  parameterNamed,
  placed,
  statement,
} from "./nodes.js"

export interface Parameter {
  readonly name: string
  /** `keyword` is for one that can only be passed by name. `rest` is `*args`, and `keywords` is `**kwargs`. */
  readonly kind: "positional" | "keyword" | "rest" | "keywords"
  readonly hasDefault: boolean
  /** Lowers the annotation, which only a few libraries look at. */
  readonly annotation: (() => ts.Expression) | undefined
}

export interface Signature {
  readonly name: string
  readonly parameters: readonly Parameter[]
  /** Its own code has an `except` clause. */
  readonly catches: boolean
}

const signatures = new WeakMap<ts.Node, Signature>()

export const signatureOf = (node: ts.Node): Signature | undefined => signatures.get(node)

/** The variable, in a scope around a function, that holds the default of one of its parameters. */
export const defaultNamed = (parameter: string): string => `default ${parameter}`

/** An unknown call hands its callbacks this many values. */
const CALLBACK_PARAMETERS = 4

interface Written extends Parameter {
  readonly node: Syntax
  readonly initial: Syntax | undefined
}

function parametersIn(list: Syntax | undefined, names: Names): Written[] {
  const tokens = list?.children.filter(({ type }) => type !== "(" && type !== ")") ?? []
  let plain: Parameter["kind"] = "positional"
  return splitAt(tokens, ",").flatMap((run) => {
    const node = run.find(({ type }) => type === "VariableName")
    const kind = run[0]?.type === "*" ? "rest" : run[0]?.type === "**" ? "keywords" : plain
    if (kind === "rest") plain = "keyword"
    const type = run.find((each) => each.type === "TypeDef")
    const initial = run.some((each) => each.type === "AssignOp") ? run.at(-1) : undefined
    const annotation = type && ((): ts.Expression => placed(names.value(childAt(type, -1))))
    return node ? { name: node.text, kind, hasDefault: initial !== undefined, annotation, node, initial } : []
  })
}

/** The caller passes one value for each parameter, and undefined where it has none. Packages do not know of that. */
function prologue(parameters: readonly Written[], isMethod: boolean): ts.Statement[] {
  const first = (): ts.Expression => name(variableNamed(parameters[0]?.name ?? ""))
  const steps = parameters.flatMap(({ name: text, node, hasDefault }, index) => {
    if (!hasDefault && index < CALLBACK_PARAMETERS) return []
    const variable = variableNamed(text)
    const fallback = hasDefault ? name(defaultNamed(text)) : nothing()
    return assigned(variable, operate("parameter", node, name(variable), fallback, first()))
  })
  const [self] = parameters
  if (isMethod && self?.kind === "positional")
    steps.push(assigned(variableNamed(self.name), operate("receiver", self.node, first(), ts.factory.createThis())))
  return steps.map(statement)
}

/** A `def`, a `lambda` or a generator expression. `body` lowers its statements. */
export function functionValue(
  node: Syntax,
  title: string,
  outer: Names,
  body: (names: Names) => ts.Statement[],
): ts.Expression {
  const { factory } = ts
  const parameters = parametersIn(childOf(node, "ParamList"), outer)
  const defaults = parameters.flatMap((each) => (each.initial ? [constant(each.name), outer.value(each.initial)] : []))
  const names = outer.inner("function")
  names.receiver = parameters[0]?.name
  for (const parameter of parameters) names.bound.add(parameter.name)
  const statements = body(names)
  const locals = [...names.bound].slice(parameters.length).map(variableNamed)
  const lowered = factory.createFunctionExpression(
    node.children[0]?.type === "async" ? [factory.createModifier(ts.SyntaxKind.AsyncKeyword)] : undefined,
    names.yields ? factory.createToken(ts.SyntaxKind.AsteriskToken) : undefined,
    title,
    undefined,
    parameters.map((each) => parameterNamed(at(each.node, name(variableNamed(each.name))))),
    undefined,
    block([declared(locals), ...prologue(parameters, outer.kind === "class"), ...statements]),
  )
  signatures.set(lowered, { name: title, parameters, catches: names.catches })
  return operate("define", node, at(node, lowered), ...defaults)
}

function decoratorValue(decorator: Syntax, names: Names): ts.Expression {
  const [head, ...members] = decorator.children.filter(({ type }) => !/^(?:At|\.|ArgList)$/.test(type))
  const callee = members.reduce(
    (holder, member) => around("MemberExpression", [holder, { ...member, type: "PropertyName" }]),
    head as Syntax,
  )
  const list = childOf(decorator, "ArgList")
  return names.value(list ? around("CallExpression", [callee, list]) : callee)
}

/** A `def` or a `class`, with its decorators. A class's body runs in place, and assigns to the class's attributes. */
export function definition(whole: Syntax, names: Names): ts.Statement {
  const node = whole.type === "DecoratedStatement" ? childAt(whole, -1) : whole
  const [title, body] = [childOf(node, "VariableName") as Syntax, childAt(node, -1)]
  const decorators = whole.children.filter(({ type }) => type === "Decorator")
  const bound = (value: ts.Expression): ts.Statement => {
    const decorated = decorators.reduceRight(
      (inner, decorator) => operate("decorate", decorator, decoratorValue(decorator, names), inner),
      value,
    )
    return statement(names.write(title, decorated))
  }
  if (node.type === "FunctionDefinition") return bound(functionValue(node, title.text, names, (own) => own.body(body)))
  const holder = `$class${node.from}`
  return block([
    declared([holder]),
    statement(
      assigned(holder, operate("newClass", title, title.text, ...argumentsIn(childOf(node, "ArgList"), names))),
    ),
    ...names.inner("class", holder).body(body),
    bound(operate("finishClass", title, name(holder))),
  ])
}
