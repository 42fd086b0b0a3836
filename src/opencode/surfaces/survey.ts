import { dirname, resolve } from "node:path"
import type { Access, Permissions } from "../../facts/permissions.js"
import type { Dialect, Layout } from "../../facts/project.js"
import type { Span } from "../../facts/source.js"
import type { Launch, Part, Prose, ShellPlaceholder, Surfaces, Trigger, UnpinnedPackage } from "../../facts/surfaces.js"
import type { Capability, Defect, Effect, Toolset } from "../../facts/tool.js"
import type { Files } from "../../workspace/files.js"
import { isInside } from "../../workspace/paths.js"
import { readText } from "../config/documents.js"
import { Reading, type Outcome } from "../config/reading.js"
import { textOf, type ConfigNode, type ConfigObject } from "../config/tree.js"
import { variablesIn } from "../config/variables.js"
import { storeAt } from "./credentials.js"

/** How the versions of OpenCode differ in what they run or obey. */
export interface Habits {
  /** The config keys that hold commands and providers. */
  readonly commandKeys: readonly string[]
  readonly providerKeys: readonly string[]
  /** Of these, the first that exists in a folder is read. */
  readonly instructionNames: readonly string[]
  /** What follows from a command with a value of the wrong type. */
  readonly onBadCommand: Outcome
  /** One whose front matter is not YAML still loads, unless OpenCode has tried to repair that. */
  readonly keepsCommandWithBadYaml: boolean
  /** A skill goes by its `name`, and is a slash command too. Otherwise it goes by its folder. */
  readonly skillsAreNamedCommands: boolean
  /** `disable-model-invocation` at least keeps a skill out of the list that the model is shown. */
  readonly unlistsSkills: boolean
  readonly startsLanguageServers: boolean
  /** It installs the dependencies of `.opencode/package.json`, and reads `tui.json`. */
  readonly installsDependencies: boolean
  /** A later entry of an MCP server is merged into an earlier one. Otherwise it replaces that. */
  readonly mergesServers: boolean
}

export interface Setting {
  readonly layout: Layout
  readonly files: Files
  readonly opencode: Dialect
  readonly habits: Habits
  /** The config files, in the order in which they are merged. */
  readonly documents: readonly ConfigObject[]
  readonly permissions: Permissions
  readonly access: Access
  readonly toolset: Toolset
}

/** Collects what is found while a project's commands, skills and settings are read. */
export class Survey {
  readonly reading = new Reading()
  readonly parts: Part[] = []
  readonly prose: Prose[] = []
  readonly placeholders: ShellPlaceholder[] = []
  readonly unpinned: UnpinnedPackage[] = []
  readonly exposures: Defect[] = []
  private readonly launches: Launch[] = []
  private readonly pages = new Map<string, Part>()

  constructor(readonly setting: Setting) {}

  add(part: Part): Part {
    this.parts.push(part)
    return part
  }

  launch(part: Part, when: Trigger, effects: readonly Effect[]): void {
    if (effects.length > 0) this.launches.push({ part, when, effects })
  }

  /** The text of a file that OpenCode reads. One that exists and cannot be read is a gap. */
  read(file: string): string | undefined {
    return readText(file, this.setting.files, this.reading)
  }

  /** Whether the linter may look at a path. The user's own files are no part of the project, and no gap in it. */
  covers(path: string): boolean {
    const { folders, global } = this.setting.layout
    return [...folders, ...(global ? [global.configFolder] : [])].some((folder) => isInside(folder, path))
  }

  /** Takes in the text of a file, from `offset` on. */
  addFileProse(part: Part, file: string, text: string, offset = 0): Prose {
    const spanOf = (start: number, end: number): Span => ({ file, start: offset + start, end: offset + end })
    const prose = { part, text: text.slice(offset), spanOf }
    this.prose.push(prose)
    return prose
  }

  /** Takes in a string of the config, and each file of the project that `{file:…}` puts into it. */
  addConfigProse(part: Part, node: ConfigNode | undefined): Prose[] {
    const text = textOf(node)
    if (!node || text === undefined) return []
    const own: Prose = { part, text, spanOf: () => node.span }
    this.prose.push(own)
    const included = variablesIn(text).flatMap(({ kind, name }) => {
      const file = resolve(dirname(node.span.file), name)
      const isOwn = kind === "file" && !name.startsWith("~") && !storeAt(name) && this.covers(file)
      const content = isOwn ? this.read(file) : undefined
      return content === undefined ? [] : this.addFileProse(part, file, content)
    })
    return [own, ...included]
  }

  /** Takes in a page of the project that a part attaches, or tells the model to read. */
  addPage(part: Part, file: string): void {
    if (!this.pages.has(file) && this.covers(file)) this.pages.set(file, part)
  }

  /** This comes last, so that a page which is a part of its own is judged only as that. */
  private readPages(): void {
    if (this.pages.size === 0) return
    const known = new Set(this.prose.map(({ spanOf }) => spanOf(0, 0).file))
    for (const [file, part] of this.pages) {
      const text = !known.has(file) && this.setting.files.kind(file) === "file" ? this.read(file) : undefined
      if (text !== undefined) this.addFileProse(part, file, text)
    }
  }

  finish(): Surfaces {
    this.readPages()
    const { files, problems, literals, gaps } = this.reading.finish([])
    const { parts, launches, prose, placeholders, unpinned, exposures } = this
    return { files, parts, launches, prose, placeholders, unpinned, exposures, problems, literals, gaps }
  }
}

/** Something that OpenCode itself does because of a setting. */
export const effectAt = (span: Span, capability: Capability, target: string | undefined, written?: string): Effect => ({
  capability,
  target,
  ...(written !== undefined && { written: [written] }),
  api: "OpenCode",
  span,
  depth: 0,
  steeredBy: [],
  gates: [],
})
