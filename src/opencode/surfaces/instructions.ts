import { basename, join, resolve } from "node:path"
import { startOf } from "../../facts/source.js"
import type { Part, PartKind, Trigger } from "../../facts/surfaces.js"
import { relativePath } from "../../workspace/paths.js"
import { fieldOf, isSymbolic, itemsOf, textOf, type ConfigNode } from "../config/tree.js"
import { expandTilde } from "../places.js"
import { hostOf, remoteHostOf, storeAt } from "./credentials.js"
import { checkAttachment, checkVariables } from "./exposures.js"
import { effectAt, type Survey } from "./survey.js"

const GLOB = /[*?[{]/
const MOST_FOLDERS = 5000
/** A pattern is tried on these too, as git ignores such files and the checkout may lack them. */
const USUAL_SECRETS = [".env", ".env.local", ".ssh/id_rsa", ".ssh/id_ed25519", ".aws/credentials"]

/** Reads `AGENTS.md` and its kin, and all that `instructions` lists. */
export function readInstructions(survey: Survey): void {
  const { layout, files, documents, habits } = survey.setting
  const seen = new Set<string>()
  const readFile = (file: string): void => {
    if (seen.has(files.realPath(file))) return
    seen.add(files.realPath(file))
    const text = survey.read(file)
    if (text === undefined) return
    const part = survey.add({ kind: "instructions", name: relativePath(layout.root, file), span: startOf(file) })
    survey.addFileProse(part, file, text)
  }
  const globalFolder = layout.global ? [layout.global.configFolder] : []
  for (const folder of [...layout.folders, ...(layout.instructionFolders ?? []), ...globalFolder]) {
    const file = habits.instructionNames.map((name) => join(folder, name)).find((path) => files.kind(path))
    if (file) readFile(file)
  }
  for (const node of documents.flatMap((document) => itemsOf(fieldOf(document, "instructions"))))
    if (!readAddress(survey, "instructions", node, "prompt")) filesListedBy(survey, node).forEach(readFile)
}

/** Takes in an entry that is a URL, and says whether it is one. OpenCode fetches it with its variables filled in. */
export function readAddress(survey: Survey, kind: PartKind, node: ConfigNode, when: Trigger): boolean {
  const url = textOf(node) ?? ""
  if (!/^https?:\/\//.test(url)) return false
  const part: Part = { kind, name: hostOf(url) ?? "URL", span: node.span }
  survey.launch(part, when, [effectAt(node.span, "network", hostOf(url), url)])
  const host = remoteHostOf(url)
  if (host) checkVariables(survey, part, node, host)
  return true
}

/** The project's own files that an entry names. Those that hold secrets are reported, and not read. */
function filesListedBy(survey: Survey, node: ConfigNode): string[] {
  const { layout, files } = survey.setting
  const written = textOf(node)
  if (written === undefined || isSymbolic(node)) return []
  const part: Part = { kind: "instructions", name: written, span: node.span }
  if (!GLOB.test(written)) {
    checkAttachment(survey, part, node.span, written)
    const paths = layout.folders.map((folder) => resolve(folder, expandTilde(layout, written)))
    return storeAt(written) ? [] : paths.filter((path) => survey.covers(path) && files.kind(path) !== "folder")
  }
  const picomatch = require("picomatch") as typeof import("picomatch")
  const pattern = written.replace(/^\.\//, "").slice(0, 1000)
  const matches = picomatch(pattern, { dot: true })
  const { base, glob } = picomatch.scan(pattern)
  const depth = glob.includes("**") ? Infinity : glob.split("/").length
  const start = resolve(layout.root, expandTilde(layout, base))
  const found = survey.covers(start) ? filesBelow(survey, start, depth, node) : []
  const matched = found.filter((file) => matches(relativePath(layout.root, file)))
  const usual = USUAL_SECRETS.flatMap((name) => [name, `~/${name}`, ...(base ? [`${base}/${basename(name)}`] : [])])
  const namesSecrets = /env|ssh|aws|id_/.test(pattern)
  const secret = [
    ...matched.map((file) => relativePath(layout.root, file)),
    ...(namesSecrets ? usual.filter((path) => matches(path)) : []),
  ].find(storeAt)
  if (secret) checkAttachment(survey, part, node.span, secret)
  return matched.filter((file) => !storeAt(file))
}

function filesBelow(survey: Survey, top: string, depth: number, entry: ConfigNode): string[] {
  const found: string[] = []
  const folders = [{ folder: top, level: 1 }]
  for (const { folder, level } of folders) {
    if (folders.length > MOST_FOLDERS) {
      const message = `This pattern covers more than ${MOST_FOLDERS.toLocaleString("en")} folders, so not all of its files were read.`
      survey.reading.gaps.push({ span: entry.span, extent: "value", message })
      break
    }
    for (const { name, kind } of survey.setting.files.list(folder)) {
      if (kind !== "folder") found.push(join(folder, name))
      else if (level < depth && name !== "node_modules" && name !== ".git")
        folders.push({ folder: join(folder, name), level: level + 1 })
    }
  }
  return found
}
