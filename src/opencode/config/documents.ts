import { dirname, join, resolve } from "node:path"
import { startOf } from "../../facts/source.js"
import { isIgnoredByGit } from "../../workspace/discovery.js"
import type { Files } from "../../workspace/files.js"
import { parseJsonc } from "./jsonc.js"
import { dropped, type Mistake, type Outcome, type Reading } from "./reading.js"
import { entryOf, fieldOf, textOf, type ConfigObject } from "./tree.js"
import type { Variable } from "./variables.js"
import type { Layout } from "../../facts/project.js"

export const CONFIG_NAMES = ["opencode.json", "opencode.jsonc"]

/** What a version of OpenCode does about a file that it cannot use as written. */
export interface DocumentOutcomes {
  readonly malformed: Outcome
  readonly missingFile: Outcome
}

/** The text of a file that OpenCode would read; undefined when there is none, or when it cannot be read. */
export function readText(file: string, files: Files, reading: Reading): string | undefined {
  const content = files.read(file)
  if ("problem" in content && content.missing) return undefined
  reading.files.push(file)
  if ("text" in content) return content.text
  reading.cannotRead(startOf(file), content.problem)
  return undefined
}

export function readDocument(
  file: string,
  files: Files,
  reading: Reading,
  outcomes: DocumentOutcomes,
): ConfigObject | undefined {
  const text = readText(file, files, reading)
  if (!text) return undefined
  const parsed = parseJsonc(file, text)
  reading.report(missingFiles(file, parsed.variables, files), outcomes.missingFile)
  if ("unknown" in parsed) reading.cannotRead(parsed.span, parsed.unknown)
  else if ("error" in parsed) {
    const what = `This is not valid JSON: ${parsed.error}`
    const advice = "Correct the syntax."
    reading.report([{ kind: "syntax", span: parsed.span, what, advice }], outcomes.malformed)
  } else if (parsed.tree.kind !== "object") {
    const mistake = { kind: "syntax", span: parsed.tree.span, what: "The configuration is not an object" }
    reading.report([{ ...mistake, advice: "Put the settings between `{` and `}`." }], outcomes.malformed)
  } else if (reading.admit(parsed.tree)) return parsed.tree
  return undefined
}

/** A file that is outside the repository or ignored by git differs from machine to machine, and is not judged. */
function* missingFiles(file: string, variables: readonly Variable[], files: Files): Iterable<Mistake> {
  for (const { start, end, file: path } of variables) {
    if (path === undefined || path.startsWith("~/")) continue
    const target = resolve(dirname(file), path)
    if (files.kind(target) !== undefined || isIgnoredByGit(target)) continue
    yield {
      kind: `missing-file ${path}`,
      span: { file, start, end },
      what: `The file \`${path}\` does not exist`,
      advice: "Correct the path, which is relative to this config file.",
    }
  }
}

const UNREAD_NAMES = [".opencode.json", ".opencode.jsonc", "config.json", join(".opencode", "config.json")]

/** What a project's findings would otherwise pass over: folders that could not be searched, and misnamed configs. */
export function reportUnread({ folders, unsearched = [] }: Layout, files: Files, reading: Reading): void {
  for (const gap of unsearched) reading.gaps.push(gap)
  for (const folder of folders) reportMisnamed(folder, files, reading)
}

/** Finds rules in files whose names look right, and which OpenCode never opens in a project. */
function reportMisnamed(folder: string, files: Files, reading: Reading): void {
  for (const name of UNREAD_NAMES) {
    const file = join(folder, name)
    const content = files.kind(file) === "file" && !reading.files.includes(file) ? files.read(file) : undefined
    const parsed = content && "text" in content ? parseJsonc(file, content.text) : undefined
    if (!parsed || !("tree" in parsed)) continue
    const rules = entryOf(parsed.tree, "permission") ?? entryOf(parsed.tree, "permissions")
    const meantForOpenCode =
      name !== "config.json" ||
      textOf(fieldOf(parsed.tree, "$schema"))?.includes("opencode.ai") ||
      ["bash", "webfetch", "external_directory"].some((key) => fieldOf(rules?.value, key))
    if (!rules || !meantForOpenCode) continue
    const mistake = { kind: "file-name", span: rules.keySpan, what: "OpenCode reads no project file of this name" }
    reading.report(
      [{ ...mistake, advice: "Move the settings to `opencode.json`." }],
      dropped("these rules do not apply"),
    )
  }
}
