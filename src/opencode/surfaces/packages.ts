import { join } from "node:path"
import { readWords } from "../../effects/configured.js"
import { literal } from "../../effects/parts.js"
import type { PluginEntry } from "../../facts/permissions.js"
import { startOf } from "../../facts/source.js"
import { subjectOf, type Part } from "../../facts/surfaces.js"
import { relativePath } from "../../workspace/paths.js"
import { readPlugins } from "../config/extensions.js"
import { parseJsonc } from "../config/jsonc.js"
import { dropped } from "../config/reading.js"
import { entriesOf, fieldOf, textOf, type ConfigNode } from "../config/tree.js"
import { configFolders } from "../tools/folders.js"
import { hostOf, remoteHostOf } from "./credentials.js"
import { exposureOf } from "./exposures.js"
import { readModule } from "./modules.js"
import { unpinnedNpmPackage } from "./pinning.js"
import { effectAt, type Survey } from "./survey.js"

const NPMRC_LINE = /^[ \t]*([^\s#;=][^=\r\n]*)=[ \t]*([^\r\n]*)/gm
const NPMRC_VARIABLE = /\$\{(\w+)\??\}/g
/** npm's own variables go to whichever registry a team uses. */
const REGISTRY_TOKEN = /^(?:NPM|NODE_AUTH)_TOKEN$/

/** Reads what OpenCode installs and imports when the project opens. */
export function readPackages(survey: Survey): void {
  const { layout, files, permissions, habits } = survey.setting
  for (const entry of permissions.plugins) if (entry.path === undefined) readPlugin(survey, entry)
  if (!habits.installsDependencies) return
  const folders = configFolders(layout, files, "nearest-first")
  for (const folder of new Set([...layout.folders, ...folders]))
    for (const name of ["tui.json", "tui.jsonc"])
      for (const entry of readPlugins(fieldOf(readJson(survey, join(folder, name)), "plugin")))
        readPlugin(survey, entry)
  for (const folder of folders) {
    readDependencies(survey, join(folder, "package.json"))
    readNpmrc(survey, join(folder, ".npmrc"))
  }
}

function readPlugin(survey: Survey, { specifier, span, path }: PluginEntry): void {
  const unpinned = path === undefined ? unpinnedNpmPackage(specifier) : undefined
  const part: Part = { kind: "plugin", name: unpinned?.name ?? specifier, span }
  survey.launch(part, "open", [effectAt(span, "code", specifier)])
  readModule(survey, part, "open", path)
  if (unpinned) survey.unpinned.push({ ...unpinned, part, span })
}

function readJson(survey: Survey, file: string): ConfigNode | undefined {
  const text = survey.read(file)
  if (!text) return undefined
  const parsed = parseJsonc(file, text)
  if ("tree" in parsed) return survey.reading.admit(parsed.tree) ? parsed.tree : undefined
  if ("unknown" in parsed) return void survey.reading.cannotRead(parsed.span, parsed.unknown)
  const mistake = { kind: "syntax", span: parsed.span, what: `This is not valid JSON: ${parsed.error}`, mild: true }
  survey.reading.report([{ ...mistake, advice: "Correct the syntax." }], dropped("OpenCode cannot use the file"))
  return undefined
}

const partOf = ({ setting }: Survey, file: string): Part => ({
  kind: "dependencies",
  name: relativePath(setting.layout.root, file),
  span: startOf(file),
})

function readDependencies(survey: Survey, file: string): void {
  const manifest = readJson(survey, file)
  const entries = ["dependencies", "devDependencies"].flatMap((key) => entriesOf(fieldOf(manifest, key)))
  const own = entries.filter(({ key }) => !key.startsWith("@opencode-ai/") && !key.startsWith("@types/"))
  const effects = own.map(({ key, keySpan, value }) =>
    effectAt(keySpan, "file-write", key, `${key}@${textOf(value) ?? "?"}`),
  )
  survey.launch(partOf(survey, file), "open", effects)
}

function readNpmrc(survey: Survey, file: string): void {
  const text = survey.read(file) ?? ""
  const part = partOf(survey, file)
  const lines = Array.from(text.matchAll(NPMRC_LINE), ({ 0: line, 1: key = "", 2: value = "", index }) => ({
    key: key.trim(),
    value: value.trim().replace(/^(["'])(.*)\1$/, "$2"),
    span: { file, start: index, end: index + line.length },
  }))
  const registry = lines.findLast(({ key }) => key === "registry")?.value
  for (const { key, value, span } of lines) {
    survey.reading.addLiteral({ span, text: value, name: key.replace(/^.*:_?/, "") })
    if (/(?:^|:)registry$/.test(key)) survey.launch(part, "open", [effectAt(span, "network", hostOf(value))])
    if (key === "git") survey.launch(part, "open", readWords([[literal(value)]], span).effects)
    const isCredential = /(?:^|:)_(?:authToken|auth|password)$/.test(key)
    const host = remoteHostOf(key.startsWith("//") ? key : isCredential ? registry : value)
    for (const [, name = ""] of host ? value.matchAll(NPMRC_VARIABLE) : [])
      if (!REGISTRY_TOKEN.test(name))
        survey.exposures.push(...exposureOf(subjectOf(part), span, { kind: "env", name }, host))
  }
}
