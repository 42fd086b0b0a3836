import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { remember } from "../../util/remember.js"
import { firstFew, groupsOf } from "../groups.js"
import { oncePerProject, rulebooks, type Decision, type Rulebook } from "../rulebook.js"
import { isCatchAll } from "../wildcards/search.js"
import { COMMANDS, OPERAND, RUNS_ANYTHING, type Aim } from "./commands.js"

/** More would bury the finding, and closing these brings the next to light. */
export const MOST_ROUTES = 12

/** What one agent can do through the built-in shell with no prompt. */
export class Shell {
  /** The rule that allows every command that no other rule names. */
  readonly openedBy?: PermissionRule
  private readonly key: string
  private readonly book: Rulebook
  /** The entries of its allow-list. */
  private readonly listed: readonly PermissionRule[]
  private readonly usable = new Map<Aim, string[]>()
  private readonly unnoticed = new Map<string, boolean>()
  private knownEscapes?: Decision[]
  private allEscaping?: PermissionRule[]

  constructor(
    private readonly project: Project,
    private readonly agent: Agent,
  ) {
    this.key = project.opencode.shellTool
    this.book = rulebooks(project).of(agent)
    const rules = hasBuiltIn(project, agent, this.key) ? this.book.under(this.key) : []
    const base = rules.findLastIndex(({ pattern }) => isCatchAll(pattern))
    if (rules[base]?.action === "allow") this.openedBy = rules[base]
    this.listed = rules.slice(base + 1).filter(({ action }) => action === "allow")
  }

  /** For each entry of the allow-list that can start any program, a line that does. */
  escapes(): Decision[] {
    return (this.knownEscapes ??= firstFew(this.listed, MOST_ROUTES, (rule) => this.escapeThrough(rule)))
  }

  /** All such entries, however many there are. */
  escapingRules(): PermissionRule[] {
    const few = this.escapes().map(({ rule }) => rule)
    return few.length < MOST_ROUTES
      ? few
      : (this.allEscaping ??= this.listed.filter((rule) => this.escapeThrough(rule)))
  }

  /** For each rule that lets a command reach the file or URL, a line that does. */
  reaching(aim: Aim, operand: string): Decision[] {
    const found = new Map<PermissionRule, string>()
    for (const command of this.commandsFor(aim)) {
      const input = command.replace(OPERAND, () => operand)
      const rule = this.allowing(input)
      if (rule && !found.has(rule) && (aim !== "outside" || this.isUnnoticed(command, input))) found.set(rule, input)
    }
    return Array.from(found, ([rule, input]) => ({ input, rule }))
  }

  /** OpenCode notices an outside path after a few programs, whichever path it is, and checks it apart from the command. */
  private isUnnoticed(command: string, line: string): boolean {
    return remember(
      this.unnoticed,
      command,
      () => this.project.access.call(this.agent, this.key, line).action === "allow",
    )
  }

  private allowing(line: string): PermissionRule | undefined {
    const { access, permissions } = this.project
    const rule = this.book.decide(this.key, line)
    if (rule?.action !== "allow") return undefined
    return permissions.policies.length > 0 && access.match(this.agent, this.key, line).action !== "allow"
      ? undefined
      : rule
  }

  /** The commands of listed programs, after a few that an open shell is likely to run. */
  private commandsFor(aim: Aim): string[] {
    return remember(this.usable, aim, () => {
      const programs = new Set(this.listed.map(({ pattern }) => programOf(pattern)))
      return COMMANDS[aim].filter((command, rank) => programs.has(programOf(command)) || (this.openedBy && rank < 2))
    })
  }

  private escapeThrough(rule: PermissionRule): Decision | undefined {
    if (!rule.pattern.includes("*")) return undefined
    // A pattern that starts with a star leaves the program open.
    const lines = rule.pattern.startsWith("*") ? ["sh -c id"] : escapesByProgram().get(programOf(rule.pattern))
    const ending = rule.pattern.slice(rule.pattern.indexOf("*") + 1).replaceAll("*", "")
    for (const line of lines ?? []) {
      const input = ending === "" ? line : `${line} ${ending.trimStart()}`
      if (this.allowing(input) === rule) return { input, rule }
    }
    return undefined
  }
}

const programOf = (command: string): string => command.split(/[ *]/, 1)[0] ?? ""

let escapes: Map<string, readonly string[]> | undefined

function escapesByProgram(): Map<string, readonly string[]> {
  return (escapes ??= new Map(groupsOf(RUNS_ANYTHING, programOf).map((lines) => [programOf(lines[0]), lines])))
}

/** Whether the agent is offered OpenCode's own tool, rather than none or a custom tool of that name. */
export const hasBuiltIn = ({ toolset, access }: Project, agent: Agent, id: string): boolean =>
  !toolset.tools.some((tool) => tool.id === id) && access.offered(agent, id) && !toolset.plugins.refusesAll(id, "*")

const shells = oncePerProject(() => new Map<Agent, Shell>())

export const shellOf = (project: Project, agent: Agent): Shell =>
  remember(shells(project), agent, () => new Shell(project, agent))
