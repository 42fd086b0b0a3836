import type { Site } from "../../evaluate/domain/code.js"
import { flatItems } from "../../evaluate/domain/items.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { outlineOfShape, textShapes } from "../../evaluate/domain/shapes.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { type Item, literal, SOME_STRING, stringOf, type Value } from "../../evaluate/domain/values.js"
import { spanAt } from "../../evaluate/machine.js"
import type { Shell } from "./shell.js"
import { asText } from "./texts.js"

// All that a script does outside its own variables goes to the rows of src/effects/apis/shell-scripts.ts.

/** The origin of what a program printed, by which a download is known again where another program runs it. */
export const outputOrigin = (span: { readonly file: string; readonly start: number }): string =>
  `output:${span.file}:${span.start}`

export const outputAt = (site: Site): Value => ({ ...SOME_STRING, api: outputOrigin(spanAt(site)) })

/** Reports that a program is started with these words. */
export function reportCommand(shell: Shell, words: readonly Item[], site: Site): void {
  const { machine, variables, context, process } = shell
  const exported = [...variables.exported].map((name) => [name, asText(variables.get(name))] as const)
  const options = machine.object(site, {
    env: machine.object(site, Object.fromEntries(exported.filter(([, value]) => hasTaint(value)))),
    input: refresh(context.input.value),
    cwd: refresh(shell.folder.value),
  })
  const name = /(?:^|\/)(\w+)$/.exec(stringOf(flatItems(words)[0]) ?? "")?.[1] ?? "sh"
  process.call(`shell:program.${name}`, [machine.array(words, site), options], site)
}

/** Reports that a redirection opens a file, and what it writes there. */
export function reportFile(shell: Shell, path: Value, access: "read" | "write", site: Site, content?: Value): void {
  shell.process.call("shell:file.sh", [path, literal(access), content ?? SOME_STRING], site)
}

/** Bash evaluates a subscript wherever it expects a number or a name, so there `a[$(id)]` runs a command. */
export function reportSubscript(shell: Shell, text: Value, site: Site): void {
  if (hasTaint(text)) shell.process.call("shell:subscript.bash", [text], site)
}

/** The names under which the content of a file is kept, one for each shape of its path. */
export const fileKeys = (path: Value): string[] =>
  textShapes(path).map((shape) => outlineOfShape(shape).replace(/^\.\//, ""))
