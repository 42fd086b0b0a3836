import type { Site } from "../evaluate/domain/code.js"
import { remember } from "../util/remember.js"
import type { ScriptFile } from "./front-end.js"

const made = new WeakMap<object, ScriptFile>()

/** The same content gives the same object, so that a front end can keep its syntax tree under it. */
export function scriptFile(path: string, content: { readonly text: string }): ScriptFile {
  return remember(made, content, () => {
    const { text } = content
    const source = { fileName: path, text }
    const sites = new Map<string, Site>()
    // The evaluator reads no more of a foreign node than its extent.
    const site = (pos: number, end: number): Site =>
      remember(sites, `${pos}-${end}`, () => ({ source, node: { pos, end, getStart: () => pos } }) as unknown as Site)
    return { path, text, site }
  })
}
