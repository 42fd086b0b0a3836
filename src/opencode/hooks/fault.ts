import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import type { KnownHook } from "./runner.js"

/** One way in which a hook fails to do what it was written for. Without a place, the hook itself stands for it. */
export type Fault = Omit<Defect, "span"> & { readonly span?: Span }

export const faultOf = (hook: KnownHook, fault: Fault): Defect => ({
  ...fault,
  span: fault.span ?? hook.span,
  kind: `${hook.name} ${fault.kind}`,
})

export const RETURNS_A_VALUE = /\breturn +[^\s;}].*/

export const assignmentTo = (key: string): RegExp => new RegExp(String.raw`[\w$]+\.${key}\s*=(?!=)`)
