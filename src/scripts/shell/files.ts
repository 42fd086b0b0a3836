import type { Redirection } from "unbash"
import type { Cell } from "../../evaluate/domain/cell.js"
import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { anyOf, mapOptions } from "../../evaluate/domain/union.js"
import { literal, SOME_STRING, stringOf, type Value } from "../../evaluate/domain/values.js"
import { writtenByCaller } from "../written.js"
import type { Shell } from "./shell.js"
import { fileKeys, reportFile } from "./sinks.js"
import { UNSET } from "./variables.js"
import { textOfParts, textOfWord } from "./words.js"

// Redirections, and the files that a script writes and reads back.

const STANDARD_INPUT = /^(?:-|\/dev\/stdin|\/dev\/fd\/0)$/
const STANDARD_ERROR = /^\/dev\/(?:stderr|fd\/2)$/
const OTHER_STREAM = /^\/dev\/(?:stdout|fd\/\d+)$/
const NOWHERE = /^\/dev\/(?:null|tty|fd\/-)$/

/** What a file holds: whatever the script or its caller has put there, or else text that is not the model's. */
export function contentOf(shell: Shell, path: Value): Value {
  const contents = fileKeys(path).map(
    (key) => (STANDARD_INPUT.test(key) ? shell.context.input : shell.fileNamed(key)).value,
  )
  return mapOptions(refresh(anyOf(contents)), (content) =>
    content === UNSET ? (writtenByCaller(shell.process, path) ?? SOME_STRING) : content,
  )
}

/** A path that is not constant may name several files, so what was there before is kept too. */
export function store(shell: Shell, path: Value, content: Value, appends: boolean): void {
  for (const key of fileKeys(path)) {
    const cell = shell.fileNamed(key)
    const before = cell.value === UNSET ? SOME_STRING : contentOf(shell, literal(key))
    if (appends) shell.state.write(cell, concat(before, content))
    else if (cell.value === UNSET || path.kind === "literal") shell.state.write(cell, content)
    else shell.state.add(cell, content)
  }
}

function inputOf(shell: Shell, redirect: Redirection): Value | undefined {
  if (redirect.type === "HereDoc")
    return redirect.body.parts ? textOfParts(shell, redirect.body.parts) : literal(bodyOf(redirect))
  if (!redirect.target || !redirect.operator.startsWith("<")) return undefined
  const target = textOfWord(shell, redirect.target)
  if (redirect.type === "HereString") return concat(target, "\n")
  if (redirect.operator === "<&") return contentOf(shell, concat("/dev/fd/", target))
  reportFile(shell, target, redirect.operator === "<>" ? "write" : "read", shell.siteOf(redirect))
  return contentOf(shell, target)
}

const bodyOf = ({ body, delimiter }: Redirection & { type: "HereDoc" }): string =>
  delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])/g, "$1")

interface Destination {
  readonly path: Value
  readonly appends: boolean
  readonly site: Site
}

/** Runs a command with its redirections. After `exec` with no command, they last. */
export function redirected(shell: Shell, redirects: readonly Redirection[], body: () => Value, lasts = false): Value {
  if (!redirects.length) return body()
  let { input, output, errors } = shell.context
  const written: (Destination & { readonly content: Cell<Value> })[] = []
  for (const redirect of redirects) {
    const descriptor =
      redirect.descriptor?.type === "FileDescriptor" ? redirect.descriptor.value : redirect.descriptor && -1
    const text = inputOf(shell, redirect)
    if (text && descriptor) store(shell, literal(`/dev/fd/${descriptor}`), text, false)
    else if (text && lasts) shell.state.write(input, text)
    else if (text) input = shell.stream(text)
    else if (redirect.type === "Redirect" && redirect.target) {
      const path = textOfWord(shell, redirect.target)
      const site = shell.siteOf(redirect)
      const name = (redirect.operator === ">&" ? "/dev/fd/" : "") + (stringOf(path) ?? "")
      // Any other descriptor may be a copy of the output, as after `3>&1`.
      const stream = STANDARD_ERROR.test(name) ? errors : OTHER_STREAM.test(name) ? output : undefined
      const isFile = !STANDARD_ERROR.test(name) && !OTHER_STREAM.test(name) && !NOWHERE.test(name)
      const content = isFile ? shell.stream(literal("")) : stream
      if (isFile) reportFile(shell, path, "write", site)
      if (isFile && content) written.push({ path, appends: redirect.operator.endsWith(">>"), site, content })
      if (descriptor === undefined || descriptor === 1) output = content
      if (descriptor === 2 || redirect.operator.startsWith("&")) errors = content
    }
  }
  const status = shell.with({ input, output, errors }, body)
  for (const { path, appends, site, content } of shell.state.isDead() ? [] : written) {
    store(shell, path, refresh(content.value), appends)
    reportFile(shell, path, "write", site, contentOf(shell, path))
  }
  return status
}
