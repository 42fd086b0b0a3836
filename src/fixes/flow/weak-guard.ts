import { ts } from "ts-morph"
import { methodOf } from "../code/syntax.js"
import type { Fix } from "../fix.js"
import { receiverOf } from "./calls.js"
import type { Patch } from "./patch.js"
import { asOperand } from "./text.js"

const HOST = /^(?:[a-z\d-]+\.)+[a-z\d-]+$|^localhost$/i
const ORIGIN = /^https?:\/\/[^/?#]+$/

/** A test of a text: `subject.method(operand)`. */
interface Test {
  readonly call: ts.CallExpression
  readonly subject: ts.Expression
  readonly method: string
  /** The code of what is looked for, and the constants that it can be. */
  readonly operand: string
  readonly constants: readonly string[]
}

/** Puts the sound form of a weak test in its place, so that the code's own refusal stays as it is. */
export function replaceGuard(patch: Patch): Fix | undefined {
  const { guard, sink } = patch.slice.flow
  const node = patch.slice.nodeAt(guard?.span)
  const call = ts.findAncestor(node, ts.isCallExpression)
  const test = call && (textTest(call, patch) ?? (sink === "url" ? patternTest(call, patch) : undefined))
  if (!test) return undefined
  const code = sink === "path" ? soundPathTest(test, patch) : soundHostTest(test, patch)
  if (code === undefined) return undefined
  // A comparison binds less tightly than the call that it replaces.
  const isComparison = code.includes(" === ")
  const { parent } = call
  if (isComparison && ts.isPrefixUnaryExpression(parent) && !code.includes(" || "))
    patch.replace(parent, code.replace(" === ", " !== "))
  else
    patch.replace(
      call,
      isComparison && (ts.isPrefixUnaryExpression(parent) || ts.isBinaryExpression(parent)) ? `(${code})` : code,
    )
  return patch.finish(
    sink === "path" ? "Test whether the path lies in the folder" : "Test the host of the parsed address",
  )
}

function textTest(call: ts.CallExpression, { slice }: Patch): Test | undefined {
  const subject = receiverOf(call, /^(?:startsWith|endsWith|includes)$/)
  const [operand, position] = call.arguments
  if (!subject || !operand || position) return undefined
  return {
    call,
    subject,
    method: methodOf(call) ?? "",
    operand: asOperand(operand),
    constants: slice.constantsOf(operand),
  }
}

/** A regex that only spells out a name, as `/^https:\/\/example\.com/` does, is the same test in another form. */
function patternTest(call: ts.CallExpression, { slice }: Patch): Test | undefined {
  const pattern = receiverOf(call, /^test$/)
  const [subject] = call.arguments
  const [literal, other] = pattern ? slice.leavesOf(pattern) : []
  const [, anchor, source] = (!other && /^\/(\^?)((?:[\w:.-]|\\[./])+)\$?\/i?$/.exec(literal?.getText() ?? "")) || []
  if (!subject || !source) return undefined
  const text = source.replaceAll("\\", "")
  return {
    call,
    subject,
    method: anchor ? "startsWith" : "includes",
    operand: slice.scriptOf(call).quote(text),
    constants: [text],
  }
}

function soundPathTest({ call, subject, method, operand, constants }: Test, patch: Patch): string | undefined {
  // A test for `report-` is about the start of a name, and one for `..` or `/` is a refusal.
  const isFolder = constants.every((text) => /\w\/|\/\w/.test(text))
  if (method !== "startsWith" || !isFolder || !patch.slice.flow.guard?.name.includes("startsWith")) return undefined
  return `${patch.helper("isInside", call)}(${operand}, ${subject.getText()})`
}

function soundHostTest({ call, subject, method, operand, constants }: Test, patch: Patch): string | undefined {
  const script = patch.slice.scriptOf(call)
  const written = /^["']/.test(operand) ? constants[0] : undefined
  const text = subject.getText()
  const isHostName = patch.slice.leavesOf(subject).every((leaf) => /\bhost(?:name)?\b/.test(leaf.getText()))
  if (!isHostName && method === "startsWith") {
    if (!constants.every((each) => ORIGIN.test(each) && URL.canParse(each))) return undefined
    return `new URL(${text}).origin === ${written ? script.quote(new URL(written).origin) : `new URL(${operand}).origin`}`
  }
  if (method === "startsWith" || !constants.every((each) => HOST.test(each))) return undefined
  // An IP address has no subdomains.
  if (written && !/\.[a-z]/i.test(written)) return `${isHostName ? text : `new URL(${text}).hostname`} === ${operand}`
  if (!isHostName) return `${patch.helper("isOnDomain", call)}(${text}, ${operand})`
  return `${text} === ${operand} || ${text}.endsWith(${written ? script.quote(`.${written}`) : `\`.\${${operand}}\``})`
}
