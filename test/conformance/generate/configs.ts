import type { Major, Texts } from "../harness/index.js"
import { Pairs, pairsOf, toJsonc, toYaml, type Value } from "./documents.js"
import type { Random } from "./random.js"

const COMMAND_PATTERNS = [
  "*",
  "*",
  "echo *",
  "echo a",
  "echo ?",
  "git *",
  "git status",
  "git status *",
  "pwd",
  "touch *",
  "*>*",
  "* -l",
  "e*o*",
  "wc*",
  "7",
  "cat *",
  "A=* *",
]
const PATH_PATTERNS = [
  "*",
  "*",
  "**",
  "*.env",
  "*.env.*",
  "**/.env",
  ".env",
  "src/*",
  "src\\*",
  "./src/*",
  "*.md",
  "docs/?.md",
  "../*",
  "~/*",
  "$HOME/notes/*",
  "$ROOT/*",
  "app/*",
  "42",
  "[s]rc/*",
]
const FOLDER_PATTERNS = ["*", "~/*", "~/notes/*", "$HOME/notes/*", "$ROOT/outside/*", "../*"]
const VALUE_PATTERNS = ["*", "*", "**", "staging", "prod*", "env/*", "1"]

/** The patterns that make sense under each key. An empty list is a key that takes only an action. */
const KEYS: Record<string, readonly string[]> = {
  "*": ["*", "*a*"],
  bash: COMMAND_PATTERNS,
  shell: COMMAND_PATTERNS,
  "ba?h": COMMAND_PATTERNS,
  Bash: [],
  read: PATH_PATTERNS,
  edit: PATH_PATTERNS,
  write: PATH_PATTERNS,
  patch: [],
  external_directory: FOLDER_PATTERNS,
  "e*": PATH_PATTERNS,
  glob: ["*", "*.ts"],
  grep: ["*", "TODO"],
  webfetch: [],
  task: ["*", "general", "ex*"],
  subagent: ["*", "general"],
  deploy: VALUE_PATTERNS,
  "d*": VALUE_PATTERNS,
  db_query: VALUE_PATTERNS,
  risky: VALUE_PATTERNS,
  "tracker_*": [],
  tracker_close_issue: ["*", "x"],
  "9": [],
}

const OFTEN = ["bash", "bash", "bash", "read", "read", "edit", "edit", "external_directory", "deploy"]
const SWITCHES = ["bash", "write", "edit", "patch", "read", "deploy", "db_*", "*", "tracker_*", "webfetch", "task"]
const SWITCHED_PLUGINS = [
  "-opencode.config.agent",
  "opencode.config.agent",
  "-opencode.plan",
  "-opencode.config.policy",
  "-opencode.config.mcp",
  "-opencode.tool.shell",
  "-opencode.tool.write",
]
const AGENT_NAMES = ["build", "plan", "explore", "general", "review", "team/docs"]

/** Makes the configuration files of one project, or of a home folder. On 2.x, some of their parts are malformed. */
export class ConfigGenerator {
  constructor(
    private readonly major: Major,
    private readonly random: Random,
  ) {}

  project(folders: readonly string[]): Texts {
    const names = ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"]
    const documents = this.random.some(
      folders.flatMap((folder) => names.map((name) => folder + name)),
      0.35,
    )
    return {
      ...this.documents(["opencode.json", ...documents]),
      ...Object.fromEntries(folders.flatMap((folder) => this.agentFiles(`${folder}.opencode/`))),
    }
  }

  home(): Texts {
    const names = ["config.json", "opencode.json", "opencode.jsonc"].map((name) => `.config/opencode/${name}`)
    const documents = this.documents(this.random.some([...names, ".opencode/opencode.json"], 0.6), { sparse: true })
    // 1.x caches front matter by its text, so a home file that needs repair would read differently the second time.
    return { ...documents, ".config/opencode/agents/review.md": `---\n${toYaml(this.legacyAgent())}\n---\n` }
  }

  private documents(paths: readonly string[], { sparse = false } = {}) {
    return Object.fromEntries(paths.map((path) => [path, this.asSaved(this.document(sparse))]))
  }

  private asSaved(document: Pairs) {
    const text = toJsonc(document, this.random)
    if (this.slip(0.04)) return text.slice(0, -1)
    return this.random.chance(0.1) ? `\uFEFF${text.replaceAll("\n", "\r\n")}` : text
  }

  private document(sparse: boolean) {
    const { random } = this
    const server = pairsOf({ type: "remote", url: "$MOCK/mcp", ...(this.major === 2 && { codemode: false }) })
    const parts: [string, number, () => Value][] = [
      ["permission", this.major === 1 ? 0.85 : 0.5, () => this.permission()],
      ["permission", 0.05, () => this.permission()],
      ["permision", 0.05, () => this.permission()],
      ["tools", 0.3, () => this.tools()],
      ["agent", 0.4, () => this.agents(() => this.legacyAgent())],
      ["mode", 0.12, () => this.agents(() => this.legacyAgent())],
      ["agents", this.major === 1 ? 0.08 : 0.4, () => this.agents(() => this.nativeAgent())],
      [
        "mcp",
        sparse ? 0 : 0.2,
        () => pairsOf(random.chance(0.5) ? { tracker: server } : { servers: pairsOf({ tracker: server }) }),
      ],
    ]
    if (this.major === 2)
      parts.push(
        ["permissions", 0.7, () => this.ruleList()],
        ["policies", 0.15, () => random.times(1, 3, () => this.policy())],
        ["plugins", sparse ? 0 : 0.1, () => random.times(1, 2, () => random.pick(SWITCHED_PLUGINS))],
      )
    const chosen = random.some(parts, 1).filter(([, probability]) => random.chance(probability))
    return new Pairs(chosen.map(([key, , make]) => [key, make()]))
  }

  /** A mistake that 1.x would refuse outright, leaving nothing to compare. */
  private slip(probability: number) {
    return this.major === 2 && this.random.chance(probability)
  }

  private action() {
    return this.slip(0.02) ? "Deny" : this.random.pick(["allow", "allow", "ask", "ask", "deny"])
  }

  private key() {
    return this.random.pick(this.random.chance(0.5) ? OFTEN : Object.keys(KEYS))
  }

  private permission(): Value {
    const { random } = this
    if (random.chance(0.05)) return this.action()
    const entry = (): [string, Value] => {
      const key = this.key()
      const patterns = KEYS[key] ?? []
      if (patterns.length === 0 || random.chance(0.3)) return [key, this.action()]
      return [key, new Pairs(random.times(1, 4, () => [random.pick(patterns), this.action()]))]
    }
    return new Pairs(random.times(1, 5, entry))
  }

  private tools() {
    return new Pairs(this.random.times(1, 3, () => [this.random.pick(SWITCHES), this.random.chance(0.6)]))
  }

  private ruleList(): Value {
    const rule = () => {
      const key = this.key()
      const action = key === "bash" && this.random.chance(0.9) ? "shell" : key
      const resource = this.random.pick([...(KEYS[key] ?? []), "*"])
      return pairsOf({ action, ...(this.slip(0.02) ? {} : { resource }), effect: this.action() })
    }
    return this.slip(0.03) ? pairsOf({ shell: "deny" }) : this.random.times(1, 6, rule)
  }

  private policy() {
    const resource = this.random.pick([
      "shell:echo *",
      "shell:git *",
      "read:*.env",
      "edit:src/*",
      "deploy:*",
      "*:staging",
      "tracker_*",
    ])
    return pairsOf({ action: "tool.use", resource, effect: this.random.pick(["deny", "deny", "allow"]) })
  }

  private agents(make: () => Pairs) {
    return new Pairs(this.random.times(1, 3, () => [this.random.pick(AGENT_NAMES), make()]))
  }

  private optional(parts: readonly (readonly [string, number, () => Value])[]) {
    const chosen = this.random.some(parts, 1).filter(([, probability]) => this.random.chance(probability))
    return new Pairs(chosen.map(([key, , make]) => [key, make()]))
  }

  private legacyAgent() {
    return this.optional([
      ["permission", 0.8, () => this.permission()],
      ["tools", 0.35, () => this.tools()],
      ["mode", 0.3, () => this.random.pick(["primary", "subagent", "all"])],
      ["temperature", 0.2, () => 0.2],
      ["disable", 0.06, () => this.random.chance(0.6)],
      ["color", this.major === 2 ? 0.03 : 0, () => "blue"],
      ["permissions", this.major === 2 ? 0.05 : 0, () => this.ruleList()],
    ])
  }

  private nativeAgent() {
    return this.optional([
      ["permissions", this.major === 2 ? 0.85 : 0, () => this.ruleList()],
      ["permission", 0.15, () => this.permission()],
      ["system", 0.2, () => "brief"],
      ["model", 0.04, () => "sonnet"],
      ["disabled", 0.08, () => this.random.chance(0.6)],
    ])
  }

  private agentFiles(configFolder: string) {
    const { random } = this
    return random.some(AGENT_NAMES, 0.2).map((name): [string, string] => {
      const folder = random.pick(["agent", "agents", "agents", "mode", "modes"])
      const settings = toYaml(this.major === 2 && random.chance(0.5) ? this.nativeAgent() : this.legacyAgent())
      const description = random.pick([
        "Reviews code",
        "Use when: a review is due",
        '"Quoted: fine"',
        "See https://example.com/a",
      ])
      const yaml = random.chance(0.12) ? settings.replaceAll('"*"', "*") : settings
      // The last line makes each text unique, as 1.x caches front matter by text for as long as it runs.
      const text = `---\ndescription: ${description}\n${yaml}\n---\nPrompt ${random.next()}\n`
      return [`${configFolder}${folder}/${name}.md`, random.chance(0.15) ? text.replaceAll("\n", "\r\n") : text]
    })
  }
}
