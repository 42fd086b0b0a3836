import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { importedName } from "../code/imports.js"
import { declarationOf, keyOf, valueOf } from "../code/syntax.js"
import type { Fix } from "../fix.js"
import { enclosingFunction, receiverOf } from "./calls.js"
import { quotedBy, spotsIn, type Spot } from "./command.js"
import type { Patch } from "./patch.js"
import {
  asOperand,
  codeOf,
  computed,
  holding,
  isConcatenation,
  itemsOf,
  outlineOf,
  rewrite,
  type Item,
} from "./text.js"
import { checkFirst, isInEntry, workingFolderOf, worktreeAt } from "./worktree.js"

const JOINS = /^(?:path|pathe|path\/posix)(?:\.posix)?\.(join|resolve)$/
/** Calls whose result lies where their first argument does. */
const KEEPS_PLACE = /(?:^|\.)(?:dirname|normalize|realpath(?:Sync)?|String|file|notOption\d*)$/
const GIVES_TEXT = /(?:^|\.)(?:join|resolve|normalize|dirname|String|trim|replace(?:All)?)$/
const MAX_DEPTH = 8
const TAKES_TWO_PATHS = /rename|copy|\bcp|link|move/i
const PATH_KEYS = /^(?:path|file|filename|cwd|dir)$/

/**
 * Contains a path in the folder that the code joins it to, or else in the worktree. `isUsedOften` says that the argument
 * is a path for several calls, which one test at the top of the tool can serve.
 */
export function containPath(sink: ts.CallLikeExpression, isUsedOften: boolean, patch: Patch): Fix | undefined {
  const { hazard, call } = patch.slice.flow
  // A glob can leave a folder in ways that a path cannot, as with `{..,a}/*`.
  if (hazard.kind !== "path" || /glob/i.test(call.api)) return undefined
  const container = new Container(patch, sink, isUsedOften)
  const isDone = hazard.program
    ? spotsIn(sink, patch.slice)?.every((spot) => container.containWord(spot))
    : pathsGivenTo(sink, patch).every((path) => container.contain(path))
  return isDone ? patch.finish("Refuse a path outside its folder") : undefined
}

/** In `Bun.file(path).text()`, it is an earlier call of the chain that has the path. */
function pathsGivenTo(sink: ts.Node, patch: Patch): ts.Expression[] {
  const { slice } = patch
  if (!ts.isCallExpression(sink) && !ts.isNewExpression(sink)) return []
  const receiver = receiverOf(sink, /./)
  const opened = receiver && slice.carries(receiver) ? slice.leavesOf(receiver) : []
  if (opened.length > 0) return opened.flatMap((leaf) => pathsGivenTo(leaf, patch))
  return (sink.arguments ?? [])
    .flatMap((argument, index) => {
      if (!ts.isObjectLiteralExpression(argument))
        return index === 0 || (index === 1 && TAKES_TWO_PATHS.test(slice.flow.call.api)) ? argument : []
      return argument.properties.flatMap((member) => (PATH_KEYS.test(keyOf(member) ?? "") && valueOf(member)) || [])
    })
    .filter(slice.carries)
}

/** A path that the code builds from a folder and the model's text. */
interface Joined {
  readonly folder: string
  /** For `path.join`, what follows the folder, where that is shorter than to name the folder twice. */
  readonly names?: readonly string[]
}

class Container {
  private readonly seen = new Set<ts.Node>()

  constructor(
    private readonly patch: Patch,
    private readonly sink: ts.CallLikeExpression,
    private readonly isUsedOften: boolean,
  ) {}

  containWord({ value, line, isList, isParsed }: Spot): boolean {
    const { patch } = this
    if (isList) {
      const list = /\.map\(shellQuote\d*\)$/.test(value.getText()) ? (receiverOf(value, /./) ?? value) : value
      return patch.replace(list, `${asOperand(list)}.map((file) => ${this.inWorktree("file", value)})`)
    }
    const word = line && !isParsed ? holding(line.words, line.index) : undefined
    const items = line?.items.slice(word?.start, word?.end).filter(({ char }) => char !== '"') ?? []
    const folder = word && this.folderIn(items, value)
    if (!line || !word || !folder) return this.contain(quotedBy(unwrap(value), patch.slice) ?? value)
    const script = patch.slice.scriptOf(value)
    const code = `${patch.helper("ensureInside", value)}(${folder}, ${codeOf(items, script)})`
    return patch.add(...rewrite(line.items, [{ ...word, items: [computed(code)] }], script))
  }

  contain(expression: ts.Expression): boolean {
    const node = unwrap(expression)
    if (this.seen.has(node)) return true
    this.seen.add(node)
    const { patch } = this
    const joined = this.joinedAt(node) ?? this.joinedUnlessAbsolute(node)
    if (joined?.names)
      return patch.replace(node, `${patch.helper("joinInside", node)}(${[joined.folder, ...joined.names].join(", ")})`)
    if (joined) return patch.replace(node, `${patch.helper("ensureInside", node)}(${joined.folder}, ${node.getText()})`)
    if (this.leadsToJoin(node, new Set())) return this.inputsOf(node).every((input) => this.contain(input))
    const places = this.earliest(expression, new Set())
    // The slice loses a path that passes through a map, say. The trace may still show where it was joined.
    const isLost = places.some((place) => !this.leadsToArgument(place, new Set()))
    const join = isLost ? patch.slice.waypoints.findLast((each) => this.joinedAt(unwrap(each))) : undefined
    return join ? this.contain(join) : places.every((place) => this.keepInWorktree(place, place !== expression))
  }

  /** `isEarly` says that the place comes before the code that uses the path, and so perhaps before a test for it. */
  private keepInWorktree(place: ts.Expression, isEarly: boolean): boolean {
    const { patch } = this
    if (patch.slice.leavesOf(place).some(ts.isNewExpression)) return false
    const isConverted = ts.isCallExpression(place.parent) && place.parent.expression.getText() === "String"
    const code = this.inWorktree(isConverted ? place.parent.getText() : place.getText(), place)
    if (isConverted) return patch.replace(place.parent, code)
    const isArgument = patch.slice.isArgument(unwrap(place))
    if (isArgument && this.isUsedOften && !patch.schema?.optional && checkFirst(place, code, patch)) return true
    const key = ts.isShorthandPropertyAssignment(place.parent) ? `${place.getText()}: ` : ""
    const test = isEarly && isArgument && patch.schema?.optional ? `${place.getText()} && ` : ""
    return patch.replace(place, key + test + code)
  }

  private leadsToArgument(expression: ts.Expression, seen: Set<ts.Node>): boolean {
    const node = unwrap(expression)
    if (seen.has(node)) return false
    seen.add(node)
    return this.patch.slice.isArgument(node) || this.inputsOf(node).some((input) => this.leadsToArgument(input, seen))
  }

  private inWorktree(code: string, place: ts.Node): string {
    const { patch, sink } = this
    const folder = workingFolderOf(sink)
    if (!folder) return `${patch.helper("ensureInside", place)}(${worktreeAt(place, patch)}, ${code})`
    const isInSight = enclosingFunction(folder) === enclosingFunction(place) && folder.getText().includes(".")
    const root = isInSight && !patch.slice.carries(folder) ? folder.getText() : worktreeAt(place, patch)
    return `${patch.helper("ensureUnder", place)}(${root}, ${code})`
  }

  private joinedAt(node: ts.Expression): Joined | undefined {
    if (isConcatenation(node)) {
      const folder = this.folderIn(itemsOf(node), node)
      return folder === undefined ? undefined : { folder }
    }
    const method = ts.isCallExpression(node) && JOINS.exec(importedName(node.expression) ?? "")?.[1]
    if (!method) return undefined
    const { slice } = this.patch
    const index = node.arguments.findIndex(slice.carries)
    const segment = node.arguments[index]
    if (!segment) return undefined
    const lead = isConcatenation(segment) ? this.folderIn(itemsOf(segment), segment) : undefined
    const folders = [...node.arguments.slice(0, index).map((each) => each.getText()), ...(lead ? [lead] : [])]
    const [only] = folders
    if (!only) return undefined
    if (folders.length === 1 && !only.startsWith("...")) return { folder: only }
    const folder = `${node.expression.getText()}(${folders.join(", ")})`
    if (method === "resolve" || lead) return { folder }
    return { folder, names: node.arguments.slice(index).map((each) => each.getText()) }
  }

  /** In `isAbsolute(file) ? file : join(folder, file)`, the folder holds for both branches. */
  private joinedUnlessAbsolute(node: ts.Expression): Joined | undefined {
    if (!ts.isConditionalExpression(node)) return undefined
    const branches = [node.whenTrue, node.whenFalse].map(unwrap).filter(this.patch.slice.carries)
    const [joined, other] = branches.flatMap((branch) => this.joinedAt(branch) ?? [])
    const hasBareBranch = branches.some((branch) => !this.leadsToJoin(branch, new Set()))
    return joined && !other && hasBareBranch ? { folder: joined.folder } : undefined
  }

  /** The code of what comes before the last slash ahead of the model's text. */
  private folderIn(items: readonly Item[], place: ts.Node): string | undefined {
    const { slice } = this.patch
    const index = items.findIndex(({ value }) => value && slice.carries(value))
    const isSeparator = ({ char, code }: Item): boolean => char === "/" || /^(?:\w+\.)?sep$/.test(code)
    const slash = items.slice(0, Math.max(index, 0)).findLastIndex(isSeparator)
    const end = slash < 0 && index === 1 && items[0]?.value ? 1 : slash
    return end > 0 ? codeOf(items.slice(0, end), slice.scriptOf(place)) : undefined
  }

  /** The paths that this one is the same as, or is built on. */
  private inputsOf(node: ts.Expression): ts.Expression[] {
    const { slice } = this.patch
    const base = this.baseOf(node) ?? (isConcatenation(node) ? itemsOf(node)[0]?.value : undefined)
    const edited = receiverOf(node, /^(?:trim|toString)$/)
    return (base ? [base] : edited ? [edited] : slice.originsOf(node)).filter(slice.carries)
  }

  /** The `folder` of `join(folder, "a")`, `${folder}/a` or `dirname(folder)`, where no other part is the model's. */
  private baseOf(node: ts.Expression): ts.Expression | undefined {
    const { carries } = this.patch.slice
    if (isConcatenation(node)) {
      const [first, ...rest] = itemsOf(node)
      return outlineOf(rest).startsWith("/") && !rest.some(({ value }) => value && carries(value))
        ? first?.value
        : undefined
    }
    if (!ts.isCallExpression(node) || node.arguments.slice(1).some(carries)) return undefined
    const keeps = JOINS.test(importedName(node.expression) ?? "") || KEEPS_PLACE.test(node.expression.getText())
    return keeps ? node.arguments[0] : undefined
  }

  private leadsToJoin(expression: ts.Expression, seen: Set<ts.Node>): boolean {
    const node = unwrap(expression)
    if (seen.has(node)) return false
    seen.add(node)
    return this.joinedAt(node) !== undefined || this.inputsOf(node).some((input) => this.leadsToJoin(input, seen))
  }

  /** Where the value first is this path, so that one test serves all its uses and has the tool's context in reach. */
  private earliest(expression: ts.Expression, seen: Set<ts.Node>): ts.Expression[] {
    const node = unwrap(expression)
    if (seen.has(node)) return []
    seen.add(node)
    const { slice } = this.patch
    const base = this.baseOf(node)
    if (base) {
      const places = this.earliest(base, seen)
      const isResolved = ts.isCallExpression(node) && /resolve$/.test(node.expression.getText())
      return isResolved && places[0] === base && node.arguments.length === 1 ? [expression] : places
    }
    const declaration = ts.isIdentifier(node) ? declarationOf(node.text, node) : undefined
    const isConstant =
      declaration && ts.isVariableDeclaration(declaration) && declaration.parent.flags & ts.NodeFlags.Const
    const isPassed = (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node)) && !isInEntry(node, slice)
    const origins = isConstant || isPassed ? slice.originsOf(node).filter(slice.carries) : []
    const isKnown = (origin: ts.Expression): boolean => slice.isArgument(unwrap(origin)) || this.isText(origin)
    if (origins.length === 0 || !origins.every(isKnown)) return [expression]
    return origins.flatMap((origin) => this.earliest(origin, seen))
  }

  /** Whether the value is sure to be a string, so that it can be tested before the code has looked at it. */
  private isText(expression: ts.Expression, depth = 0): boolean {
    const node = unwrap(expression)
    const { slice, schema } = this.patch
    if (ts.isStringLiteralLike(node) || isConcatenation(node) || /(?:worktree|directory|cwd\(\))$/.test(node.getText()))
      return true
    if (slice.isArgument(node)) return !schema?.optional
    const origins = slice.originsOf(node)
    if (origins.length === 0)
      return ts.isCallExpression(node) && !ts.isOptionalChain(node) && GIVES_TEXT.test(node.expression.getText())
    const isFallback = ts.isBinaryExpression(node) && origins.length === 2
    const isEither = isFallback || !ts.isBinaryExpression(node)
    return (
      isEither &&
      depth < MAX_DEPTH &&
      origins.slice(isFallback ? 1 : 0).every((origin) => this.isText(origin, depth + 1))
    )
  }
}
