import type { ApiCall } from "../evaluate/evaluator.js"
import type { ModelPart, OpaquePart, Text } from "../evaluate/text.js"
import type { View } from "../evaluate/view.js"
import type { Span } from "../facts/source.js"
import type { Capability, FailedGuard, Hazard } from "../facts/tool.js"
import { placeOf } from "../scripts/follow.js"
import type { Launch } from "../scripts/launch.js"
import type { Place } from "../scripts/locate.js"
import { flat, flatMap } from "../util/quick.js"
import { type Handing, handing } from "./handoffs.js"
import { isModel, sketch } from "./parts.js"

/** One thing that a call does. */
export interface Action {
  readonly capability: Capability
  readonly target?: string
  readonly subcommand?: string
  /** For a program, its name and arguments. For a file that the model picks from a list, its path. */
  readonly words?: readonly Text[]
  readonly path?: string
  readonly spansProject?: boolean
  readonly downloaded?: boolean
  readonly steeredBy: readonly string[]
}

/** Model text that can do harm in an action. */
export interface Exposure {
  readonly action: Action
  readonly part: ModelPart
  readonly hazard: Hazard
  readonly guard?: FailedGuard
}

/** What earlier calls of the same run left behind. */
export interface Memory {
  /** The content of files written with model text, by the `sketch` of their path. A later command may run them. */
  readonly written: Map<string, readonly Text[]>
  /** A statement that makes the session or the transaction read-only. */
  readOnlyStatement?: Span
  /** A statement has taken files and the network away from DuckDB, which no later one can undo. */
  closedExternalAccess?: boolean
  /** A credential has been put into a `Headers` object. */
  setsCredential?: boolean
  /** The arguments whose raw SQL was put into a template or a query builder. */
  readonly sqlPieces: Set<string>
  /** The downloads that the commands of a shell script have printed, by the origin of their output. */
  readonly downloads: Map<string, OpaquePart>
  /** The constant parts of each shell template, by its place, for the calls that are chained to it. */
  readonly templates: Map<string, readonly string[]>
  /** The run goes on inside the project's scripts. */
  readonly followsScripts: boolean
}

export const newMemory = (followsScripts = false): Memory => ({
  written: new Map(),
  sqlPieces: new Set(),
  downloads: new Map(),
  templates: new Map(),
  followsScripts,
})

/** Says what a call of one API does, by telling the scan. */
export type Reader = (scan: Scan) => void

const MOST_COMBINATIONS = 32
/** A variable or a script that runs itself twice would otherwise double the work at each level. */
const MOST_SHELL_TEXT = 500_000

/** One look at one call. It sees model text either as it arrives, or as it would be if the schema were enforced. */
export class Scan {
  actions: Action[] = []
  exposures: Exposure[] = []
  readonly handings: Handing[] = []
  /** The project's scripts that the call starts, and the names of those that get model text and are not there. */
  readonly launches: Launch[] = []
  readonly missingScripts: string[] = []
  /** How many more characters of shell text may be read for this call. */
  budget = MOST_SHELL_TEXT
  private ownPlace: Place | undefined

  constructor(
    readonly call: ApiCall,
    readonly memory: Memory,
    private readonly assumeSchema: boolean,
  ) {}

  /** Where the call's commands start from, if scripts are to be followed. */
  place(): Place | undefined {
    return this.memory.followsScripts ? (this.ownPlace ??= placeOf(this.call)) : undefined
  }

  texts(view: View | undefined): Text[] {
    const present = view?.options().filter(({ kind }) => kind !== "undefined" && kind !== "null") ?? []
    return flatMap(present, (option) => option.texts()).map((text) => this.seen(text))
  }

  /** All the model text anywhere in a value. */
  modelParts(view: View | undefined): ModelPart[] {
    return this.seen(view?.modelParts() ?? []).filter(isModel)
  }

  /** The shapes of an argument array. Anything else counts as an array of itself. */
  wordLists(view: View): Text[][] {
    return flatMap(view.options(), (option) => {
      const lists = option.kind === "array" || option.kind === "model" ? option.lists() : []
      if (lists.length === 0) return this.texts(option).map((text) => [text])
      return flatMap(lists, (items) => combinations(items.map((item) => this.wordLists(item))).map((all) => flat(all)))
    })
  }

  /** What the run has written to this file. A bare name may be relative to the folder that a process starts in. */
  writtenTo(path: Text): readonly Text[] {
    const name = sketch(path)
    return flatMap([...this.memory.written], ([file, texts]) =>
      file === name || file.endsWith(`/${name}`) ? texts : [],
    )
  }

  act(
    capability: Capability,
    texts: readonly Text[],
    target?: string,
    file?: Pick<Action, "path" | "spansProject" | "words">,
  ): Action {
    const steeredBy = [...new Set(flatMap(flat(texts), (part) => (isModel(part) ? [part.argument] : [])))]
    const action = { capability, target, ...file, steeredBy }
    this.actions.push(action)
    return action
  }

  /** Says that some texts go to a program or a script that is not known. */
  handOff(kind: "program" | "script", to: string, texts: readonly Text[]): void {
    const handed = handing(kind, to, flat(texts).filter(isModel))
    if (handed) this.handings.push(handed)
  }

  expose(action: Action, part: ModelPart, hazard: Hazard, guard?: FailedGuard): void {
    this.exposures.push({ action, part, hazard, guard })
  }

  /** Forgets all that does not concern this model text, for a call that only adds to an earlier one. */
  keepOnly(parts: readonly ModelPart[]): void {
    const names = new Set(parts.map(({ argument }) => argument))
    this.actions = this.actions.filter(({ steeredBy }) => steeredBy.some((name) => names.has(name)))
    this.exposures = this.exposures.filter(({ part }) => names.has(part.argument))
  }

  private seen(text: Text): Text {
    if (!this.assumeSchema) return text
    return text.map((part) => (isModel(part) ? withLimits(part, part.declared) : part))
  }
}

export function withLimits(part: ModelPart, limits: ModelPart["limits"]): ModelPart {
  const { argument, declared, base, piece, value } = part
  return { kind: "model", argument, declared, base, piece, value, limits, trace: () => part.trace() }
}

/** Picks one choice from each list, in every way. Where that is too many, each choice still occurs once. */
export function combinations<T>(allChoices: readonly (readonly T[])[]): T[][] {
  const choices = allChoices.filter((list) => list.length > 0)
  const count = choices.reduce((product, list) => product * list.length, 1)
  if (count <= MOST_COMBINATIONS) {
    return choices.reduce<T[][]>((rows, list) => flatMap(rows, (row) => list.map((item) => [...row, item])), [[]])
  }
  const length = Math.max(...choices.map((list) => list.length))
  return Array.from({ length }, (_, index) => choices.map((list) => list[index % list.length] as T))
}
