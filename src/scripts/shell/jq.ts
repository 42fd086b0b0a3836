import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { NOTHING } from "../../evaluate/domain/constraints.js"
import { anyItem } from "../../evaluate/domain/items.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { anyOf, mapOptions } from "../../evaluate/domain/union.js"
import { EMPTY_STRING, isNullish, literal, SOME_STRING, stringOf, type Value } from "../../evaluate/domain/values.js"
import { jsonFunctions } from "../../evaluate/library/json.js"
import { encoded, encodedAs } from "../../evaluate/library/text/codecs.js"
import { callAt } from "../../evaluate/machine.js"
import { itemsOf } from "../../evaluate/runtime/iteration.js"
import { getMember } from "../../evaluate/runtime/members.js"
import { toText } from "../../evaluate/runtime/to-text.js"
import { contentOf } from "./files.js"
import type { Shell } from "./shell.js"
import { madeFrom, shellQuoted, withoutFinalNewlines } from "./texts.js"

// `jq` is how a shell script takes a JSON argument apart, so a filter that only picks a field is followed exactly.

const PICKS_FIELD = /^\s*((?:\.\w+\??|\.?\[\d*\]\??)+|\.)\s*(?:\/\/\s*(?:empty|"([^"\\]*)"|(\w+))\s*)?$/

const ENCODERS: Readonly<Record<string, (text: Value) => Value>> = {
  uri: (text) => encoded(text, "-.~"),
  sh: shellQuoted,
  base64: (text) => encodedAs(text, "base64"),
}

function picked(shell: Shell, json: Value, path: string, fallback: Value, site: Site): Value {
  const { machine, process } = shell
  const step = (holder: Value, key: string): Value =>
    key === "[]" ? anyItem(itemsOf(machine, holder, site)) : getMember(machine, holder, key.replace(/\W/g, ""), site)
  const value = (path.match(/\w+|\[\d*\]/g) ?? []).reduce(step, process.parseJson(json, site))
  return mapOptions(value, (option) => {
    if (isNullish(option)) return fallback
    const isData = option.kind === "object" || option.kind === "array"
    const text = isData
      ? (jsonFunctions()["JSON.stringify"]?.(machine, callAt(site, [option])) ?? SOME_STRING)
      : toText(machine, option)
    return option.kind === "taint" && !option.known.defined ? anyOf([text, fallback]) : text
  })
}

export function jqOutput(shell: Shell, words: readonly Value[], site: Site): Value {
  const variables: Value[] = []
  const operands: Value[] = []
  let flags = ""
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as Value
    const constant = stringOf(word) ?? ""
    if (/^--(?:arg|argjson|rawfile|slurpfile)$/.test(constant)) variables.push(words[(index += 2)] ?? EMPTY_STRING)
    else if (constant.startsWith("-"))
      flags += constant.replace(/^--(?:(n)ull-input|.*)/, "$1").replace("--raw-input", "R")
    else operands.push(word)
  }
  const [filter = literal("."), ...files] = operands
  const inputs = flags.includes("n")
    ? []
    : (files.length ? files : [literal("-")]).map((path) => withoutFinalNewlines(contentOf(shell, path)))
  const all = [...inputs, ...variables, ...operands]
  if (!all.some(hasTaint)) return SOME_STRING
  const [, program = "", format = ""] = /^(.*?)(?:\|?\s*@(\w+)\s*)?$/s.exec(stringOf(filter) ?? "") ?? []
  const [, path, quoted, bare] = PICKS_FIELD.exec(program) ?? []
  const [json] = inputs
  const fallback = literal(quoted ?? bare ?? (program.includes("//") ? "" : "null"))
  const text =
    path && json && inputs.length === 1 && !flags.includes("R")
      ? picked(shell, json, path, fallback, site)
      : madeFrom(all, `jq @${site.node.pos}`, () => NOTHING)
  const encode = program.includes(",") ? undefined : ENCODERS[format]
  return concat(encode?.(text) ?? text, "\n")
}
