import { parseJsonc } from "../opencode/config/jsonc.js"
import { entriesOf, fieldOf, type ConfigNode } from "../opencode/config/tree.js"
import { causeOf, UsageError } from "../workspace/errors.js"

/** The data in a JSON file that may have comments, or only that under one key. */
export function parseJson(text: string, name: string, onlyKey?: string): unknown {
  const mistake = (cause: string, offset: number): UsageError =>
    new UsageError(`${name} cannot be parsed at line ${text.slice(0, offset).split("\n").length}: ${cause}.`)

  function dataOf(node: ConfigNode): unknown {
    if (node.kind === "scalar") return node.value
    if (node.kind === "list") return node.items.map(dataOf)
    const entries = entriesOf(node)
    const repeated = entries.find(({ repeats }) => repeats.length > 0)
    if (repeated) throw mistake("this key is written twice, and the first would be lost", repeated.span.start)
    return Object.fromEntries(entries.map(({ key, value }) => [key, dataOf(value)]))
  }

  const parsed = parseJsonc(name, text)
  if (!("tree" in parsed)) throw mistake("error" in parsed ? parsed.error : parsed.unknown, parsed.span.start)
  const node = onlyKey === undefined ? parsed.tree : fieldOf(parsed.tree, onlyKey)
  return node && dataOf(node)
}

export function parseYaml(text: string, name: string): unknown {
  // cosmiconfig's explorer would run `.config/config.js` and follow `$import`; its plain loaders only parse.
  const { defaultLoadersSync } = require("cosmiconfig") as typeof import("cosmiconfig")
  try {
    return defaultLoadersSync[".yaml"](name, text) ?? {}
  } catch (error) {
    // The lines after the cause quote the file, which may hold a secret.
    const [cause] = causeOf(error)
      .replace(/^.* Error in .*\n/, "")
      .split("\n")
    throw new UsageError(`${name} cannot be parsed: ${cause}`)
  }
}
