import { join, relative } from "node:path"
import { Resolver } from "../evaluate/modules/resolve.js"
import type { Layout } from "../facts/project.js"
import type { Files } from "../workspace/files.js"
import { listAgentFiles } from "./config/agent-files.js"
import { CONFIG_NAMES } from "./config/documents.js"
import { parseJsonc } from "./config/jsonc.js"
import { entriesOf, entryOf, fieldOf, type ConfigNode } from "./config/tree.js"
import { configFoldersOf } from "./places.js"
import { PLUGIN_FOLDERS } from "./tools/folders.js"
import { withSlashes } from "./wildcard.js"

export interface VersionChoice {
  readonly major: 1 | 2
  /** A clause that follows "because". */
  readonly reason: string
}

/** A file's text, and its name for a reason. */
interface Source {
  readonly path: string
  readonly name: string
  readonly text: string
}

const PACKAGES = [
  { major: 2, name: "@opencode/cli", mention: /(?<![\w/-])@opencode\/cli(?![\w/-])/ },
  { major: 1, name: "opencode-ai", mention: /(?<![\w@/.-])opencode-ai(?![\w/.-])/ },
] as const

const CODE_FILE = /\.[cm]?[jt]s$/
const IMPORTS_V2 = /(?:from|import|require)\s*\(?\s*["']@opencode\/plugin(?:\/[\w/-]*)?["']/
const DEFINES_V2 = /\.tool\s*\??\.transform\s*\(|\bexport\s+default\s*\{[^{}]*\b(?:setup|effect)\s*[(:,]/
const RELATIVE_IMPORT = /(?<=\bfrom\s{0,9}["'])\.[^"'\n]*/g
const BRACE_OR_START_KEY = /(?:\bexport\s+default\s*)?\{|\}|\b(?:server|setup|effect)(?=\s*[(:,}])/g
const RULE_LIST_IN_YAML = /^permissions:\s*(?:#.*\s+)*[-[]/m

/**
 * A pinned OpenCode decides. Otherwise it is 2 where a file uses what only 2 reads: the syntax of 1.x proves nothing,
 * as 2 reads it too. Files are searched as text where that is enough, since this runs for every project.
 */
export function chooseVersion(layout: Layout, files: Files): VersionChoice {
  const project = new ProjectFiles(layout, files)
  const pinned = findPin(project)
  if (pinned) return pinned
  const reason = findInConfig(project) ?? findInPlugins(project) ?? findInAgents(project)
  return reason ? { major: 2, reason } : { major: 1, reason: "nothing in the project is particular to OpenCode 2" }
}

class ProjectFiles {
  constructor(
    readonly layout: Layout,
    readonly files: Files,
  ) {}

  /** Paths at the same place below each of the project's folders, nearest first. */
  paths(...relativePaths: string[]): string[] {
    return this.layout.folders.flatMap((folder) => relativePaths.map((path) => join(folder, path)))
  }

  children(folder: string): string[] {
    return this.files.list(folder).map(({ name }) => join(folder, name))
  }

  importsOf({ path, text }: Source): string[] {
    const resolver = new Resolver(this.files)
    const targets = (text.match(RELATIVE_IMPORT) ?? []).map((specifier) => resolver.resolve(specifier, path))
    return targets.flatMap((target) => (typeof target === "object" ? target.file : []))
  }

  *read(paths: readonly string[]): Iterable<Source> {
    for (const path of paths) {
      const content = this.files.read(path)
      if ("text" in content)
        yield { path, name: `\`${withSlashes(relative(this.layout.root, path))}\``, text: content.text }
    }
  }
}

function treeOf({ name, text }: Source): ConfigNode | undefined {
  const parsed = parseJsonc(name, text)
  return "tree" in parsed ? parsed.tree : undefined
}

/** A file that names both packages tests against both, and decides nothing. */
function findPin(project: ProjectFiles): VersionChoice | undefined {
  for (const source of project.read(project.paths("package.json", ".opencode/package.json"))) {
    const tree = PACKAGES.some(({ mention }) => mention.test(source.text)) ? treeOf(source) : undefined
    const [pin, other] = PACKAGES.filter(({ name }) =>
      ["dependencies", "devDependencies", "optionalDependencies"].some((key) => entryOf(fieldOf(tree, key), name)),
    )
    if (pin && !other) return { major: pin.major, reason: `${source.name} depends on \`${pin.name}\`` }
  }
  const workflows = project.paths(".github/workflows").flatMap((folder) => project.children(folder))
  for (const { name, text } of project.read([...workflows, ...project.paths(".gitlab-ci.yml", "mise.toml")])) {
    const [pin, other] = PACKAGES.filter(({ mention }) => mention.test(text.replace(/^\s*#.*/gm, "")))
    if (pin && !other) return { major: pin.major, reason: `${name} installs \`${pin.name}\`` }
  }
  return undefined
}

function findInConfig(project: ProjectFiles): string | undefined {
  const paths = project.paths(...CONFIG_NAMES, ...CONFIG_NAMES.map((name) => join(".opencode", name)))
  for (const source of project.read(paths)) {
    if (!/"(?:permissions|agents|plugins|providers|policies|servers)"/.test(source.text)) continue
    const tree = treeOf(source)
    const sign = tree ? signIn(tree) : /"permissions"\s*:\s*\[/.test(source.text) && "a `permissions` list"
    if (sign) return `${source.name} has ${sign}`
  }
  return undefined
}

/** A `permissions` map is a slip under either version, so only a list counts. */
function signIn(config: ConfigNode): string | undefined {
  const holders = [config, ...entriesOf(fieldOf(config, "agent")).map(({ value }) => value)]
  if (holders.some((holder) => fieldOf(holder, "permissions")?.kind === "list")) return "a `permissions` list"
  const servers = fieldOf(fieldOf(config, "mcp"), "servers")
  if (servers && !entryOf(servers, "type")) return "the key `mcp.servers`"
  const key = ["agents", "plugins", "providers", "policies"].find((name) => entryOf(config, name))
  return key && `the key \`${key}\``
}

function findInPlugins(project: ProjectFiles): string | undefined {
  const entries = configFoldersOf(project.layout).flatMap((folder) =>
    PLUGIN_FOLDERS.flatMap((name) => project.children(join(folder, name))),
  )
  const paths = entries.flatMap((path) => (CODE_FILE.test(path) ? [path] : project.children(path)))
  for (const entry of project.read([
    ...project.layout.pluginEntries,
    ...paths.filter((path) => CODE_FILE.test(path)),
  ])) {
    const sources = [entry, ...project.read(project.importsOf(entry))]
    const reason = sources.map(signInCode).find(Boolean)
    if (reason && !sources.some(servesBothVersions)) return reason
  }
  return undefined
}

function signInCode({ name, text }: Source): string | undefined {
  if (IMPORTS_V2.test(text)) return `${name} imports \`@opencode/plugin\``
  return DEFINES_V2.test(text) ? `${name} is a plugin with \`setup\`` : undefined
}

/** Whether `server` is a key of the plugin's own object, and not the name of an argument or a variable inside it. */
function servesBothVersions({ text }: Source): boolean {
  const blocks: { isPlugin: boolean; serves: boolean }[] = []
  for (const [token] of text.matchAll(BRACE_OR_START_KEY)) {
    const block = blocks.at(-1)
    if (token.endsWith("{")) blocks.push({ isPlugin: token !== "{", serves: false })
    else if (token === "}") blocks.pop()
    else if (block) block[token === "server" ? "serves" : "isPlugin"] = true
    if (block?.isPlugin && block.serves) return true
  }
  return false
}

function findInAgents(project: ProjectFiles): string | undefined {
  const paths = configFoldersOf(project.layout).flatMap((folder) =>
    listAgentFiles(folder, project.files).map(({ file }) => file),
  )
  for (const { name, text } of project.read(paths)) {
    const frontMatter = /^---\r?\n[\s\S]*?\n---/.exec(text)?.[0] ?? ""
    if (RULE_LIST_IN_YAML.test(frontMatter) && /\beffect["']?:/.test(frontMatter) && !/^permission:/m.test(frontMatter))
      return `${name} has a \`permissions\` list`
  }
  return undefined
}
