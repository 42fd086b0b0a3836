import type { Capability, Effect, Flow } from "../../facts/tool.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { groupsOf, unique, type Group } from "../groups.js"
import { code, DOING, wordList } from "../wording.js"

/** What some code does, in terms that outlast a rewrite: no API, no variable and no line. */
export interface Ability {
  /** Two abilities with the same key are the same, though the options of a command line may differ. */
  readonly key: string
  /** Continues "it can". */
  readonly doing: string
  readonly effects: Group<Effect>
  /** The model's text has a part in it. */
  readonly steered: boolean
}

export interface Gain {
  readonly ability: Ability
  /** Continues "it can now". */
  readonly doing: string
  /** Why it allows nothing of a new kind: only options differ, or it takes the place of something that allowed more. */
  readonly minor?: "options" | "narrower"
}

const FILE_VERBS: Partial<Record<Capability, string>> = { "file-read": "read", "file-write": "write" }
export const MOST_DOINGS = 4
const MOST_COMPARED = 100

/** Options, numbers and unknown text do not say what a command is for. In `kubectl -n prod delete *`, three words do. */
const operandsOf = (line: string): string =>
  line
    .split(/\s+/)
    .filter((word) => !/^(?:-.*|[\d*?]*)$/.test(word))
    .join(" ")

/** `root` is cut from paths, so that a project may move. */
export function abilitiesOf(effects: readonly Effect[], root: string): Ability[] {
  const local = (text: string): string => text.replaceAll(`${root}/`, "")
  const uses = effects.flatMap((effect) => {
    const lines = effect.written?.map(local) ?? []
    const plain = local(doingOf(effect))
    const steered = effect.steeredBy.length > 0
    if (lines.length === 0) return { effect, key: plain, doing: plain, steered }
    return lines.map((line) => {
      const key = `${effect.capability} ${operandsOf(line)}`
      return { effect, key, doing: doingAs(effect, line), steered: steered && line.includes("*") }
    })
  })
  return groupsOf(uses, ({ doing }) => doing).map((same) => ({
    key: same[0].key,
    doing: same[0].doing,
    effects: same.map(({ effect }) => effect) as Group<Effect>,
    steered: same.some(({ steered }) => steered),
  }))
}

function doingAs({ capability, path }: Effect, line: string): string {
  if (capability === "shell") return line === "*" ? "start what the model names" : `start ${code(line)}`
  // A user name or a query may hold a credential that no pattern knows.
  if (capability === "network") return `connect to ${code(line.replace(/(?<=\/\/)[^/]*@|[?#].*/g, ""))}`
  return `${path === undefined ? "install" : FILE_VERBS[capability]} ${code(line)}`
}

function doingOf({ capability, target, path, spansProject, downloaded }: Effect): string {
  const verb = FILE_VERBS[capability]
  if (verb && path !== undefined) {
    if (spansProject || path === "*") return `${verb} files that the model names`
    return `${verb} ${path === "?" ? "files" : code(path.replace(/^opencode:\w+\.(?:directory|worktree)\b/, "."))}`
  }
  if (target === undefined) return downloaded ? "run downloaded code" : DOING[capability]
  if (capability === "shell") return `start ${code(target)}`
  if (capability === "network") return `connect to ${code(target)}`
  if (capability === "code") return `run ${downloaded ? "code downloaded" : "code"} from ${code(target)}`
  return `${DOING[capability]} for ${code(target)}`
}

/** The abilities of `to` that `from` lacks. `flows` are those of `from`. */
export function gainsOver(from: readonly Ability[], to: readonly Ability[], flows: readonly Flow[] = []): Gain[] {
  const known = new Map(from.map((ability) => [ability.doing, ability]))
  const alike = new Map(groupsOf(from, ({ key }) => key).map((same) => [same[0].key, same]))
  const kept = new Set(to.map(({ doing }) => doing))
  const gone = from.filter(({ doing, steered }) => steered && !kept.has(doing)).flatMap(({ effects }) => effects)
  const wasAnything = flows.some(({ sink, effect }) => (sink === "shell" || sink === "code") && gone.includes(effect))
  return to.flatMap((ability): Gain[] => {
    const twin = known.get(ability.doing)
    const olds = twin ? [twin] : alike.get(ability.key)
    if (olds && ability.steered && !olds.some(({ steered }) => steered))
      return [{ ability, doing: `${ability.doing} with the model's text` }]
    if (twin) return []
    const isNarrower = wasAnything || gone.some((wider) => isWithin(ability.effects[0], wider))
    return [{ ability, doing: ability.doing, minor: isNarrower ? "narrower" : olds && "options" }]
  })
}

/** Whether the model could steer `wider` into doing the same. */
const isWithin = (effect: Effect, wider: Effect): boolean =>
  wider.capability === effect.capability &&
  (wider.target ?? effect.target) === effect.target &&
  (wider.written?.some((pattern) => effect.written?.every((line) => matchesWildcard(pattern, line))) ?? true) &&
  matchesWildcard(wider.path ?? "*", effect.path ?? "")

/** What the gains allow, each once. */
export function doingsOf(gains: readonly Pick<Gain, "doing">[]): string[] {
  const doings = unique(gains.map(({ doing }) => doing))
  // `npx server` starts `server` in turn, which the first line says already.
  const isImplied = (doing: string): boolean =>
    doing.startsWith("start `") && doings.some((other) => other.endsWith(` ${doing.slice("start `".length)}`))
  return doings.length > MOST_COMPARED ? doings : doings.filter((doing) => !isImplied(doing))
}

/** "start `git push` and read `.env`". A long list shows one of each verb before a second of any, and ends in a count. */
export function doingList(gains: readonly Pick<Gain, "doing">[]): string {
  const all = doingsOf(gains)
  if (all.length <= MOST_DOINGS) return wordList(all)
  const firsts = groupsOf(all, (doing) => doing.split(" ")[0]).map(([first]) => first)
  const shown = unique([...firsts, ...all]).slice(0, MOST_DOINGS)
  return wordList([...shown, `do ${all.length - shown.length} more`])
}

/** Continues "the model can". */
export function harmOf({ sink, hazard, effect }: Flow): string {
  if (sink === "shell") return "run any command"
  if (sink === "option") return `pass its own options to ${code(effect.target ?? "a program")}`
  if (sink === "sql") return "write its own SQL"
  if (sink === "code") return "run its own code"
  if (hazard.kind === "path") return `${hazard.access} files in any folder`
  return hazard.kind === "url-path" ? "choose the path of a request" : "choose the host of a request"
}

/** The flows of `to` that do a harm which `from` does not, or does through fewer arguments. */
export function newFlows(from: readonly Flow[], to: readonly Flow[]): Flow[] {
  const old = new Map(groupsOf(from, harmOf).map((same) => [harmOf(same[0]), same]))
  const argumentsOf = (flows: readonly Flow[]): string[] => unique(flows.map(({ argument }) => argument))
  return groupsOf(to, harmOf).flatMap((same) => {
    const known = argumentsOf(old.get(harmOf(same[0])) ?? [])
    const isMore = argumentsOf(same).length > known.length
    return isMore ? (same.find(({ argument }) => !known.includes(argument)) ?? []) : []
  })
}
