import { ts } from "ts-morph"
import { boundNames, unwrap } from "../../evaluate/syntax.js"
import { mayConvert, type Schema } from "../../facts/schema.js"
import type { Tool } from "../../facts/tool.js"
import { groupsOf } from "../../policy/groups.js"
import { remember } from "../../util/remember.js"
import { applyEdits, type Edit, type Fix } from "../fix.js"
import { definitionOf, definitionsIn, toolsSharing, type Definition, type InlineFunction } from "./definition.js"
import { exportedName } from "./imports.js"
import { prepend, toBlock, wrap, type Statement } from "./prologue.js"
import { Script, unusedName } from "./script.js"
import {
  declarationOf,
  descendants,
  hasStatements,
  isAssigned,
  isAsync,
  keyOf,
  namesDeclaredBy,
  referencesTo,
  variablesIn,
} from "./syntax.js"
import { zodAt } from "./zod.js"

const ZOD_4: ReadonlySet<Schema["library"]> = new Set(["tool.schema", "zod"])
/** These run the author's own code on the value, and that code may return a promise. */
const REFINEMENTS = new Set(["refine", "superRefine", "check", "transform", "pipe", "preprocess", "overwrite"])

/**
 * Names the tool's schema above its definition, and parses the arguments with it first thing in `execute`:
 *
 *     const argsSchema = tool.schema.object({ … })
 *     export default tool({ args: argsSchema.shape, async execute(args) { args = argsSchema.parse(args); … } })
 */
export function enforceSchema(tool: Tool, script: Script, tools: readonly Tool[]): Fix | undefined {
  const definition = definitionOf(tool, script)
  if (!definition) return undefined
  const affected = [tool, ...toolsSharing(tool, definition, tools)]
  if (!affected.every((each) => hasZodArguments(each) && script.holds(definition.argsMember, each.schemaSpan))) {
    return undefined
  }
  const parts = affected.flatMap((each) => partsOf(each.schema))
  const checks = parts.flatMap((part) => part.checks.map((check) => check.name))
  const edits = editsFor(definition, checks.some((check) => REFINEMENTS.has(check)) && hasAsyncCode(definition))
  // `object({})` is mostly meant as "any object", and parsing empties it.
  const dropsKeys = parts.some((part) => part.fields?.size === 0) || readsUndeclared(definition, affected)
  const safe = !dropsKeys && !parts.some(mayConvert)
  return edits && { description: "Parse the arguments with the tool's own schema", safe, edits }
}

function hasZodArguments({ schema }: Tool): boolean {
  return schema?.fields !== undefined && [...schema.fields.values()].every((field) => ZOD_4.has(field.library))
}

/** The schema and all those inside it. */
function partsOf(schema: Schema | undefined): Schema[] {
  return schema ? [schema, ...[...(schema.fields?.values() ?? []), ...(schema.members ?? [])].flatMap(partsOf)] : []
}

/** Whether a refinement may return a promise, which `parse` refuses. One that is written elsewhere may. */
function hasAsyncCode({ args }: Definition): boolean {
  const callbacks = descendants(args)
    .filter(ts.isCallExpression)
    .filter(({ expression }) => ts.isPropertyAccessExpression(expression) && REFINEMENTS.has(expression.name.text))
    .map((call) => call.arguments[0])
  return callbacks.length === 0 || callbacks.some((each) => !each || !ts.isArrowFunction(each) || isAsync(each))
}

/** Parsing drops the keys that the schema does not declare, so code that reads one would stop seeing it. */
function readsUndeclared({ execute }: Definition, tools: readonly Tool[]): boolean {
  const name = "reference" in execute ? undefined : execute.parameters[0]?.name
  if (!name || tools.some((tool) => tool.schema?.partial)) return false
  const read = ts.isIdentifier(name) ? referencesTo(name, name.parent.parent).flatMap(keysReadFrom) : keysOf(name)
  return read.some((key) => !tools.some((tool) => tool.schema?.fields?.has(key)))
}

function keysReadFrom(use: ts.Identifier): string[] {
  const holder = ts.findAncestor(use.parent, (node) => !ts.isExpression(node) || unwrap(node) !== use)
  if (holder && ts.isPropertyAccessExpression(holder)) return [holder.name.text]
  return holder && ts.isVariableDeclaration(holder) ? keysOf(holder.name) : []
}

function keysOf(pattern: ts.BindingName): string[] {
  if (!ts.isObjectBindingPattern(pattern)) return []
  return pattern.elements.flatMap((element) => (element.dotDotDotToken ? [] : (exportedName(element) ?? [])))
}

function editsFor(definition: Definition, awaited: boolean): Edit[] | undefined {
  const { script, object, args, argsMember } = definition
  const named = namedSchema(args)
  if (named && isVisibleInExecute(named, definition)) return parseEdits(definition, named.text, awaited)

  const home = homeOf(definition)
  if (!home) return undefined
  const zod = zodAt(script, args)
  const name = schemaName(definition)
  const parse = parseEdits(definition, name, awaited)
  if (!zod || !parse || !isSameAt(home, object, zod.name)) return undefined
  const declare = (indent: string): string => `const ${name} = ${zod.name}.object(${script.moved(args, indent)})`
  const isReference = ts.isIdentifier(args) || ts.isShorthandPropertyAssignment(argsMember)
  const inside = [...(isReference ? [] : [script.replaceNode(args, `${name}.shape`)]), ...parse]
  if (!ts.isArrowFunction(home)) {
    const declaration = script.insertAbove(home, declare(script.indentAt(home.getStart())))
    return [...zod.edits, { ...declaration, stacks: true }, ...inside]
  }
  const value = editedBody(script, home, inside)
  return value && [...zod.edits, toBlock(script, home, declare, value)]
}

/** The `Input` of `args: Input.shape`, which may have refinements of its own. */
function namedSchema(args: ts.Expression): ts.Identifier | undefined {
  const isShape = ts.isPropertyAccessExpression(args) && args.name.text === "shape"
  return isShape && ts.isIdentifier(args.expression) ? args.expression : undefined
}

function isVisibleInExecute(name: ts.Identifier, { execute }: Definition): boolean {
  return "reference" in execute ? !["args", "context"].includes(name.text) : isSameAt(execute.body, name, name.text)
}

function isSameAt(place: ts.Node, otherPlace: ts.Node, path: string): boolean {
  const name = path.replace(/\..*/s, "")
  return declarationOf(name, place) === declarationOf(name, otherPlace)
}

/** The statement above which the schema can be named, or the arrow function that must get a block for it. */
function homeOf({ object, args }: Definition): ts.Statement | ts.ArrowFunction | undefined {
  const statement = ts.findAncestor(object, ts.isStatement)
  if (!statement || !hasStatements(statement.parent)) return undefined
  const declarations = variablesIn(args).flatMap((use) => declarationOf(use.text, use) ?? [])
  const outside = declarations.filter((declared) => declared.pos < args.pos || declared.end > args.end)
  const usesOwnFunction = descendants(args).some(
    (node) => ts.isAwaitExpression(node) || node.kind === ts.SyntaxKind.ThisKeyword,
  )
  const isReady = outside.every((declared) => declared.end <= statement.pos || ts.isFunctionDeclaration(declared))
  const needsOnlyImports = outside.every((declared) => ts.findAncestor(declared, ts.isImportDeclaration))

  for (let node: ts.Node = object; node !== statement; node = node.parent) {
    const { parent } = node
    if (ts.isArrowFunction(parent) && (!isReady || usesOwnFunction)) return parent
    if (isConditional(parent) && !needsOnlyImports) return undefined
  }
  return isReady ? statement : undefined
}

function isConditional(node: ts.Node): boolean {
  const isAssignment = ts.isBinaryExpression(node) && isAssigned(node.left)
  return ts.isConditionalExpression(node) || ts.isClassLike(node) || (ts.isBinaryExpression(node) && !isAssignment)
}

/** The value of an arrow function after some edits. It is parsed alone, to tell its code from its templates' lines. */
function editedBody(script: Script, { body }: ts.ArrowFunction, edits: readonly Edit[]): Statement | undefined {
  const start = body.getStart()
  const lead = `${script.indentAt(start)}value = `
  const shift = lead.length - start
  const shifted = edits.map(({ span, text }) => script.replace(span.start + shift, span.end + shift, text))
  const edited = Script.parse(script.file, { text: applyEdits(lead + body.getText(), shifted) })
  const value = edited?.nodes.find(ts.isBinaryExpression)?.right
  return value && ((indent) => edited.moved(value, indent))
}

const ranks = new WeakMap<Script, ReadonlyMap<ts.Node, number>>()

/** After the tool where it has a name. Tools of one name count up, so that their fixes can be made together. */
function schemaName({ script, object }: Definition): string {
  const rank = remember(ranks, script, () => {
    const unnamed = definitionsIn(script).filter(({ args }) => !namedSchema(args))
    const namesakes = groupsOf(unnamed, (other) => stemOf(other.object))
    return new Map(namesakes.flatMap((group) => group.map((other, index) => [other.object, index] as const)))
  }).get(object)
  return unusedName(script.tree, [`${stemOf(object)}Schema`], rank)
}

function stemOf(object: ts.Node): string {
  const owner = ts.findAncestor(
    object.parent,
    (node) => ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node) || ts.isFunctionLike(node),
  )
  const key = owner && !ts.isFunctionLike(owner) ? keyOf(owner) : undefined
  const stem = key?.replace(/[-_]+([a-z\d])/gi, (_, letter: string) => letter.toUpperCase())
  return stem && /^[a-z]\w*$/i.test(stem) ? stem : "args"
}

function parseEdits({ script, execute }: Definition, schema: string, awaited: boolean): Edit[] | undefined {
  const parse = (value: string): string =>
    awaited ? `await ${schema}.parseAsync(${value})` : `${schema}.parse(${value})`
  if ("reference" in execute) return [wrap(script, execute, (args) => () => `${args} = ${parse(args)}`)]

  const name = execute.parameters[0]?.name
  if (!name || (awaited && !isAsync(execute))) return undefined
  if (ts.isIdentifier(name)) {
    const statement = `${name.text} = ${parse(name.text)}`
    return execute.body.getText().includes(statement) ? undefined : prepend(script, execute, () => statement)
  }
  if (!canMoveIntoBody(name, execute)) return undefined
  const input = unusedName(execute, ["args", "input", "rawArgs"])
  const keyword = boundNames(name).some((bound) => referencesTo(bound, execute).some(isAssigned)) ? "let" : "const"
  return [
    script.replaceNode(name, input),
    ...prepend(script, execute, (indent) => `${keyword} ${script.moved(name, indent)} = ${parse(input)}`),
  ]
}

/** It cannot where another parameter needs its names, or the body declares one of them, or one that it needs, again. */
function canMoveIntoBody(pattern: ts.BindingPattern, execute: InlineFunction): boolean {
  const names = new Set(variablesIn(pattern).map((variable) => variable.text))
  const others = [...execute.parameters.slice(1).flatMap(variablesIn), ...namesDeclaredBy(execute.body)]
  return !others.some((other) => names.has(other.text))
}
