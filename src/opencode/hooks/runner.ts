import { readerOf } from "../../effects/apis/index.js"
import { EntryPoint } from "../../effects/index.js"
import type { ApiCall, CallResult, Observer, ToolRun } from "../../evaluate/evaluator.js"
import type { View } from "../../evaluate/view.js"
import type { Permissions } from "../../facts/permissions.js"
import type { Dialect, Layout } from "../../facts/project.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Span } from "../../facts/source.js"
import type { Toolset } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { ignoreEffects, type ToolLoader } from "../tools/loader.js"
import { type Harness, type HarnessFiles, isInHarness, PROBE, runHarness } from "./harness.js"
import type { Protocol, RegisteredHook } from "./protocol.js"

export interface HookSetting {
  readonly loader: ToolLoader
  readonly files: HarnessFiles
  readonly layout: Layout
  readonly opencode: Dialect
  readonly protocol: Protocol
  readonly permissions: Permissions
  readonly settings: AnalysisSettings
}

/** A hook whose code is known. */
export type KnownHook = RegisteredHook & { readonly value: View }

/** What one call of a hook can come to. */
export interface Trial {
  /** Some path gets to `probe.passed`. */
  readonly passes: boolean
  /** The `throw` statements that can end the call, and those that a `catch` of the plugin's own takes. */
  readonly throws: readonly Span[]
  readonly caught: readonly Span[]
  /** Tells each throw and each effect from the others. */
  readonly deeds: ReadonlySet<string>
  readonly partial: boolean
}

/** Is shown the arguments of each `probe.name(…)`, and under `call` every other call. */
export type Probes = Readonly<Record<string, (call: ApiCall) => CallResult | void>>

const keyOf = ({ file, start }: Span): string => `${file}:${start}`

const LARGEST_SOURCE = 200_000

const UNKNOWN_TRIAL: Trial = { passes: true, throws: [], caught: [], deeds: new Set(), partial: true }

/** Runs a project's hooks in harnesses. */
export class HookRunner {
  /** A hook that has met a limit of the analysis once would only meet it again. */
  private readonly exhausted = new Set<RegisteredHook>()
  private readonly mentioned = new Map<string, readonly string[]>()

  readonly toolset: Omit<Toolset, "hooks" | "plugins">

  /** Analyses the tools, together with the hooks that `entryPointsOf` gives. */
  constructor(
    readonly setting: HookSetting,
    entryPointsOf: (runner: Pick<HookRunner, "setting" | "run">) => readonly EntryPoint[],
  ) {
    this.toolset = setting.loader.finish(() => entryPointsOf(this))
  }

  run(harness: Harness, observer: Observer, hooks: readonly RegisteredHook[]): ToolRun {
    const run = runHarness(this.setting.loader.evaluator, this.setting.files, harness, observer)
    if (run.isCutShort || run.gaps.some(({ extent }) => extent === "file"))
      for (const hook of hooks) this.exhausted.add(hook)
    return run
  }

  isExhausted(hook: RegisteredHook): boolean {
    return this.exhausted.has(hook)
  }

  /** Calls a hook to learn how it ends. */
  try(hook: KnownHook, body: string, probes: Probes = {}): Trial {
    if (this.isExhausted(hook)) return UNKNOWN_TRIAL
    const deeds = new Set<string>()
    let passes = false
    const observe: Observer = (call) => {
      if (!call.name.startsWith(PROBE)) {
        if (readerOf(call) ?? /^opencode:(?:input|plugin)\b/.test(call.name)) deeds.add(keyOf(call.span))
        return probes.call?.(call) ?? ignoreEffects(call)
      }
      const name = call.name.slice(PROBE.length + 1)
      passes ||= name === "passed"
      probes[name]?.(call)
      return { kind: "subscription" }
    }
    const run = this.run({ values: { hook: hook.value }, body }, observe, [hook])
    const own = run.throws.filter(({ span }) => !isInHarness(span))
    const [throws, caught] = [false, true].map((is) => own.filter((it) => it.caught === is).map(({ span }) => span))
    for (const span of throws ?? []) deeds.add(keyOf(span))
    const partial = this.isExhausted(hook)
    return { passes: passes || partial, throws: throws ?? [], caught: caught ?? [], deeds, partial }
  }

  textAt({ file, start, end }: Span): string {
    const content = this.setting.files.read(file)
    return "text" in content ? content.text.slice(start, end) : ""
  }

  /** Where a pattern first matches in a hook's own function. The evaluator knows what was changed, but not where. */
  find(hook: KnownHook, pattern: RegExp): Span | undefined {
    const { span } = hook.value
    const match = span && pattern.exec(this.textAt(span))
    return match
      ? { ...span, start: span.start + match.index, end: span.start + match.index + match[0].length }
      : undefined
  }

  /**
   * What a pattern matches in the project's code, which tells what is worth a trial. With a hook given, only that
   * hook's own function counts of a bundle, where nearly every word occurs somewhere.
   */
  mentions(pattern: RegExp, hook?: KnownHook): readonly string[] {
    const inFile = (file: string): string[] => {
      const text = this.textAt({ file, start: 0, end: Infinity })
      return hook && text.length > LARGEST_SOURCE ? [] : (text.match(pattern) ?? [])
    }
    const found = remember(this.mentioned, `${!hook} ${pattern}`, () => this.toolset.files.flatMap(inFile))
    const own = hook?.value.span && this.textAt(hook.value.span).match(pattern)
    return [...new Set([...(own ?? []), ...found])]
  }
}
