import type { View } from "../evaluate/view.js"
import { outline, sketch } from "./parts.js"
import type { Scan } from "./scan.js"
import { downloadFrom, runsDownload } from "./shell/downloads.js"

/** The text of a response. Bytes are left out: a downloaded program's checksum is tested in ways that are not known. */
const RESPONSE_TEXT =
  /^(?:(?:bun\.|undici\.|node-)?fetch\(\)\.(?:text\(\)|json\(\)(?:\.\w+)+)|axios(?:\.get)?\(\)\.data|(?:got|ky)(?:\.get)?\(\)\.(?:body|text\(\)))(?:\.trim\(\))?$/
const TAKES_CODE_FIRST = /^(?:eval|Function|vm\.\w+|child_process\.exec(?:Sync)?)$/
const INTERPRETER = /^(?:(?:ba|z|da|k|pw)?sh|node|bun|deno|python[\d.]*|ruby|perl|osascript)$/
const RUNS_NEXT_WORD = /(?:^|\s)(?:-[a-z]*c|-e|--eval)$/

const addressOf = (view: View | undefined): string | undefined =>
  view
    ?.options()
    .map((option) => option.api())
    .filter((api) => api && RESPONSE_TEXT.test(api.name))
    .map((api) => outline(api?.earlierArguments[0]?.[0]?.texts()[0] ?? []))
    .at(0)

/** Notices the text of a response where code runs it, or saves it for a later command to run. */
export function noteFetchedCode(scan: Scan): void {
  const { name, template, arguments: values } = scan.call
  const words = values.flatMap((value) => (value.kind === "array" ? (value.lists()[0] ?? []) : []))
  const textBefore = (index: number): string => template?.[index]?.trimEnd() ?? String(words[index - 1]?.constant())
  const inline = (template ? values : words).filter((_, index) => RUNS_NEXT_WORD.test(textBefore(index)))
  const given = TAKES_CODE_FIRST.test(name) ? [name === "Function" ? values.at(-1) : values[0]] : inline
  const address = given.map(addressOf).find((found) => found !== undefined)
  // `grep -e` and `git -c` take data.
  const runsIt = (): boolean => given !== inline || scan.actions.some(({ target = "" }) => INTERPRETER.test(target))
  if (address !== undefined && runsIt()) runsDownload(scan, "code", [downloadFrom(address)])

  const saved = scan.actions.some(({ capability }) => capability === "file-write") ? addressOf(values[1]) : undefined
  if (saved === undefined) return
  for (const path of scan.texts(values[0])) scan.memory.written.set(sketch(path), [[downloadFrom(saved)]])
}
