import { basename } from "node:path"
import { concat } from "../../evaluate/domain/concat.js"
import { itemAt, lengthOf, segment } from "../../evaluate/domain/items.js"
import { truthOf, verdict } from "../../evaluate/domain/outcomes.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { mapOptions } from "../../evaluate/domain/union.js"
import { type Item, literal, optionsOf, POSITIVE, SOME_STRING, type Value } from "../../evaluate/domain/values.js"
import { spanAt } from "../../evaluate/machine.js"
import { entryItems } from "../../evaluate/runtime/iteration.js"
import type { Shell } from "./shell.js"
import { asText, mapItems } from "./texts.js"
import { INHERITED } from "./variables.js"

// Reads the parameters of a shell by name.

/** The path of a file of the script. Its folder has the origin that a JavaScript file's own folder has. */
export const ownPath = (file: string): Value => concat({ ...SOME_STRING, api: "__dirname" }, "/", basename(file))

export const WORKING_FOLDER: Value = { ...SOME_STRING, api: "process.cwd()" }

/** The values in a list or a table, or a string by itself. With `keys`, a table's keys. */
export function itemsIn(shell: Shell, value: Value, keys = false): Item[] {
  const lists = optionsOf(value).map(({ value: option, condition }) => {
    if (option.kind === "array")
      return { value: mapItems(option.items.value, keys ? () => SOME_STRING : asText), condition }
    const isUnset =
      option.kind === "literal"
        ? option.value === undefined
        : option.kind === "unknown" && option.api?.startsWith(INHERITED)
    if (option.kind !== "object") return { value: isUnset ? [] : [asText(option)], condition }
    const site = option.site ?? shell.siteOf({ pos: 0, end: 0 })
    return {
      value: entryItems(shell.machine, option, site, (entry) => asText(keys ? entry.key : entry.value)),
      condition,
    }
  })
  return lists.length === 1 && lists[0] ? lists[0].value : [segment(lists)]
}

export const positionals = (shell: Shell): Item[] => itemsIn(shell, refresh(shell.parameters.value))

export const countOf = (shell: Shell, value: Value): Value =>
  mapOptions(value, (list) => lengthOf(itemsIn(shell, list)))

/** The value of `$name`, which is unset where the parameter is. */
export function parameterNamed(shell: Shell, name: string): Value {
  const parameters = (): Value => refresh(shell.parameters.value)
  if (name === "0") return ownPath(shell.process.script.path)
  if (name === "BASH_SOURCE") return ownPath(spanAt(shell.siteOf({ pos: 0, end: 0 })).file)
  if (name === "#") return countOf(shell, parameters())
  if (name === "?") return verdict(truthOf(refresh(shell.status.value)), literal("0"), POSITIVE)
  if (name === "PWD") return currentFolder(shell)
  if (/^\d+$/.test(name))
    return mapOptions(parameters(), (list) => refresh(itemAt(itemsIn(shell, list), Number(name) - 1)))
  return /^\w+$/.test(name) ? shell.variables.get(name) : SOME_STRING
}

export function currentFolder(shell: Shell): Value {
  return mapOptions(refresh(shell.folder.value), (folder) =>
    folder.kind === "literal" && !folder.value ? WORKING_FOLDER : folder,
  )
}
