import type { Site } from "../../evaluate/domain/code.js"
import { concat, partsOf, textOf } from "../../evaluate/domain/concat.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { anyOf, mapOptions } from "../../evaluate/domain/union.js"
import { literal, SOME_NUMBER, SOME_STRING, stringOf, type Value } from "../../evaluate/domain/values.js"
import { basename } from "../../evaluate/library/paths.js"
import { sliced } from "../../evaluate/library/text/changes.js"
import { replaced } from "../../evaluate/library/text/replace.js"
import type { Machine } from "../../evaluate/machine.js"
import { dropLead, leadOf } from "../options.js"
import { globSource, type Pattern, withoutMatch } from "./patterns.js"
import { madeFrom, regex } from "./texts.js"

// The operators of `${name…}` that cut or change a text.

/** The folder of a path. One that is not constant keeps its origin, by which the files beside a script are found. */
export function folderOf(path: Value, site: Site): Value {
  return mapOptions(path, (option) => {
    const parts = partsOf(option)
    const last = parts.at(-1)
    if (typeof last === "string" && /\/(?!\.\.?$)[^/]+$/.test(last))
      return textOf([...parts.slice(0, -1), last.slice(0, last.lastIndexOf("/")) || (parts.length > 1 ? "" : "/")])
    if (hasTaint(option)) return startOf(option, site)
    return option.kind === "literal" && !String(option.value).includes("/") ? literal(".") : concat(option, "/..")
  })
}

const startOf = (text: Value, site: Site): Value =>
  sliced(text, [literal(0), SOME_NUMBER], "slice", `@${site.node.pos}`)

/** `${text#glob}`, `${text##glob}`, `${text%glob}` and `${text%%glob}`. */
export function removed(machine: Machine, text: Value, operator: string, pattern: Pattern, site: Site): Value {
  const source = pattern.holes.length ? undefined : globSource(pattern.text)
  const exactly = (constant: string): Value | undefined =>
    source === undefined ? undefined : withoutMatch(machine, constant, source, operator, site)
  return mapOptions(text, (option) => {
    const constant = stringOf(option)
    if (constant !== undefined) return exactly(constant) ?? SOME_STRING
    if (operator === "##" && pattern.text === "*/") return basename(option)
    if (operator === "%" && pattern.text === "/*") return folderOf(option, site)
    if (operator === "%" && pattern.text === "/") return option
    if (operator.startsWith("%")) return hasTaint(option) ? startOf(option, site) : SOME_STRING
    // The shortest match of `*=` in `--name=value` ends in the constant, whatever the value is.
    const lead = leadOf(option)
    const rest = operator === "#" ? stringOf(exactly(lead)) : undefined
    if (rest !== undefined && rest !== lead) return dropLead(option, lead.length - rest.length)
    return sliced(option, [SOME_NUMBER], "slice", `@${site.node.pos}`)
  })
}

/** `${text/glob/replacement}` and its kin. */
export function substituted(
  machine: Machine,
  text: Value,
  operator: string,
  pattern: Pattern,
  replacement: Value,
  site: Site,
): Value {
  const source = pattern.holes.length ? undefined : globSource(pattern.text)
  if (source === "")
    return operator === "/#" ? concat(replacement, text) : operator === "/%" ? concat(text, replacement) : text
  if (source === undefined) return madeFrom([text, replacement], `replace @${site.node.pos}`)
  const anchored = operator === "/#" ? `^(?:${source})` : operator === "/%" ? `(?:${source})$` : source
  const constant = stringOf(replacement)
  // Since bash 5.2, `&` stands for the match unless it is quoted.
  const templates =
    constant === undefined ? [replacement] : [...new Set([constant.replaceAll("&", "$$&"), constant])].map(literal)
  const search = regex(anchored, operator === "//" ? "gs" : "s")
  return anyOf(templates.map((template) => replaced(machine, text, search, template, false, site)))
}
