import type { Evaluator, Observer } from "../../evaluate/evaluator.js"
import type { View } from "../../evaluate/view.js"
import type { HarnessFiles } from "../hooks/harness.js"

// These lines call a server's handlers as the SDK would. The evaluator takes one value a call, as `this`, so a second
// value needs a second function.
const SOURCE = `
export function tool() {
  return { execute: (sent, context) => this(sent, context) }
}
export function toolWithoutInput() {
  return { execute: (sent, context) => this(context) }
}
export function request() {
  const handler = this
  return function () {
    return { execute: (sent, context) => handler({ method: "tools/call", params: { name: this, arguments: sent } }, context) }
  }
}
export function list(context) {
  return this({ method: "tools/list", params: {} }, context)
}
export function constructing(...given) {
  return new this(...given)
}
export const anyName = String(process.env.name)
`

/** Turns a server's handlers into entry points. */
export class Harness {
  private readonly exports: View

  constructor(
    private readonly evaluator: Evaluator,
    files: HarnessFiles,
  ) {
    this.exports = evaluator.load(files.add(SOURCE)).exports
  }

  /** A handler that was registered with no schema is not handed the arguments. */
  tool(handler: View, takesInput: boolean): View {
    return this.bind(this.exports.get(takesInput ? "tool" : "toolWithoutInput"), handler)
  }

  /** A call of a low-level server for the tool of that name, or for any tool. */
  request(handler: View, name = this.exports.get("anyName")): View {
    return this.bind(this.bind(this.exports.get("request"), handler), name)
  }

  /** A function that makes an instance of its `this`. */
  get constructing(): View {
    return this.exports.get("constructing")
  }

  list(handler: View, observer: Observer): ReturnType<Evaluator["call"]> {
    return this.evaluator.call(this.exports.get("list"), ["mcp:context"], observer, handler)
  }

  private bind(callee: View, value: View): View {
    return this.evaluator.call(callee, [], () => undefined, value).result ?? callee
  }
}
