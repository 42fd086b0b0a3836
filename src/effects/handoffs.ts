import { isBuiltin } from "node:module"
import type { ApiCall } from "../evaluate/evaluator.js"
import type { ModelPart } from "../evaluate/text.js"
import type { Handoff } from "../facts/tool.js"
import { isStandardModule, PYTHON } from "../scripts/python/api-names.js"

/** A handoff, before it is given its place. */
export type Handing = Omit<Handoff, "span">

/** Undefined if the model can at most pick among constants and numbers, with which it can say nothing of its own. */
export function handing(kind: Handoff["kind"], to: string, parts: readonly ModelPart[]): Handing | undefined {
  const free = parts.filter(
    ({ limits }) => !limits.oneOf && !limits.chosen && limits.type !== "number" && limits.type !== "boolean",
  )
  return free.length > 0 ? { kind, to, arguments: [...new Set(free.map(({ argument }) => argument))] } : undefined
}

const SOCKET =
  /^(?:net|tls|dgram|https?|http2|ws|socket\.io-client|WebSocket|bun\.(?:connect|udpSocket)|undici\.WebSocket)\b.*\)\.(?:write|end|send|emit)$/
const PROCESS_INPUT = /\.stdin\.(?:write|end)$|^child_process\.fork\(\)\.send$/

/** What a call that no table knows hands over. The runtime's own functions are known code. */
export function handingOf(call: ApiCall): Handing | undefined {
  if (!call.isTainted) return undefined
  const parts = (): ModelPart[] => call.arguments.flatMap((view) => view.modelParts())
  const { name, module } = call
  if (SOCKET.test(name)) return handing("socket", /^[^.(]*/.exec(name)?.[0] ?? name, parts())
  if (PROCESS_INPUT.test(name)) return handing("program", "standard input", parts())
  if (module.startsWith(PYTHON)) {
    const own = module.slice(PYTHON.length)
    return isStandardModule(own) || own === "file" ? undefined : handing("package", own, parts())
  }
  const isPackage = /^[@\w]/.test(module) && !isBuiltin(module) && !/^(?:bun\b|opencode:|zod\b)/.test(module)
  return isPackage ? handing("package", /^(?:@[^/]+\/)?[^/]*/.exec(module)?.[0] ?? module, parts()) : undefined
}
