import { basename } from "node:path"
import { EntryPoint } from "../../effects/index.js"
import type { Hook } from "../../facts/hooks.js"
import { type Gap, type Note, startOf } from "../../facts/source.js"
import type { Launch, Trigger } from "../../facts/surfaces.js"
import type { Behaviour, Toolset } from "../../facts/tool.js"
import { functionsOf, isOpaque } from "../tools/values.js"
import { judgeAfter } from "./after.js"
import { Answers } from "./answers.js"
import { judgeBefore } from "./before.js"
import { deadHookFault } from "./dead.js"
import { asOfHook, hookEntryPoint, withoutHarnessSteps } from "./entries.js"
import { Guards } from "./guards.js"
import { findLeaks } from "./leaks.js"
import { judgeNames } from "./names.js"
import { judgeEvent, judgeShellEnv } from "./other-hooks.js"
import { AFTER, BEFORE, type RegisteredHook } from "./protocol.js"
import { Rewrites } from "./rewrites.js"
import { HookRunner, type HookSetting, type KnownHook } from "./runner.js"

const UNSEEN: Behaviour = { effects: [], flows: [], asks: [], handoffs: [], defaultsRead: [], partial: true }

const TRIGGERS: readonly (readonly [RegExp, Trigger])[] = [
  [/^(?:config|auth|provider)$/, "open"],
  [/^(?:tool|permission)\./, "tool-call"],
  [/^shell\./, "shell"],
  [/^command\./, "command"],
  [/^(?:event|dispose)\b/, "event"],
]

/** Makes the toolset of what a loader has found, with the plugins' hooks analysed and their guards counted. */
export function finishWithHooks(setting: HookSetting): Toolset {
  const { loader, protocol } = setting
  const live = loader.hooks.filter((hook) => !(hook.misplacement ?? protocol.whyDead(hook.name)))
  const entryPoints = new Map<KnownHook, EntryPoint>()
  const runner = new HookRunner(setting, (starter) => {
    for (const hook of live.filter(isKnown)) entryPoints.set(hook, hookEntryPoint(starter, hook))
    return [...entryPoints.values()]
  })
  const { toolset: loaded } = runner
  const dead = loader.hooks.flatMap((hook) => deadHookFault(runner, hook) ?? [])
  const analysed = new Map([...entryPoints].map(([hook, { analysis }]) => [hook, asOfHook(hook, analysis)]))
  const judged = [...analysed.keys()].filter(({ usesEffect }) => !usesEffect)
  const named = (name: string): KnownHook[] => judged.filter((hook) => hook.name === name)

  const befores = named(BEFORE).map((hook) => ({ hook, ...judgeBefore(runner, hook) }))
  const guardHooks = befores.filter(({ intervenes }) => intervenes).map(({ hook }) => hook)
  const guards = new Guards(runner, guardHooks)
  const answers = new Answers(runner, judged)
  const rewrites = new Rewrites(runner, named("config"))
  const faults = [
    ...dead,
    ...befores.flatMap(({ hook, faults: own }) =>
      own.length > 0 ? own : judgeNames(runner, hook, protocol.before, true),
    ),
    ...named(AFTER).flatMap((hook) => [
      ...judgeAfter(runner, hook),
      ...judgeNames(runner, hook, protocol.after, false),
    ]),
    ...named("event").flatMap((hook) => judgeEvent(runner, hook)),
    ...named("shell.env").flatMap((hook) => judgeShellEnv(runner, hook)),
  ]

  const intervening = new Set<RegisteredHook>([...guardHooks, ...answers.hooks, ...rewrites.changing])
  const hooks = live.map((hook): Hook => {
    const behaviour = (isKnown(hook) && analysed.get(hook)?.behaviour) || UNSEEN
    const isDoubtful = hook.usesEffect === true || runner.isExhausted(hook) || rewrites.doubtful.has(hook as KnownHook)
    return {
      name: hook.name,
      span: hook.span,
      behaviour: isDoubtful ? { ...behaviour, partial: true } : behaviour,
      intervenes: intervening.has(hook),
    }
  })
  const tools = loaded.tools.map((tool) => guards.narrow(withoutHarnessSteps(tool), loader.definitionOf(tool.id)))
  const launches = [...launchesOf(setting, loaded, hooks), ...rewrites.additions.launches]
  const effects = [...launches, ...tools.map(({ behaviour }) => behaviour)].flatMap((it) => it.effects)
  return {
    ...loaded,
    tools,
    hooks,
    gaps: [
      ...loaded.gaps,
      ...onceEach([...analysed.values()].flatMap(({ gaps }) => gaps)),
      ...live.flatMap(unknownHook),
    ],
    plugins: {
      launches,
      faults: onceEach(faults),
      overrides: [...answers.overrides, ...rewrites.overrides],
      exposures: [...findLeaks(setting.files, effects), ...rewrites.additions.exposures],
      unpinned: rewrites.additions.unpinned,
      intercept: (tool, input) => guards.intercept(tool, input),
      refusesAll: (tool, pattern) => guards.refusesAll(tool, pattern),
      answer: (agent, { key, subject }, action) => answers.answer(agent.name, key, subject, action),
      rewritten: (agent) => rewrites.rewritten(agent),
    },
  }
}

const isKnown = (hook: RegisteredHook): hook is KnownHook =>
  hook.value !== undefined && (functionsOf(hook.value).length > 0 || hook.name === "event.subscribe")

/** A hook that a package makes is that package's code, which is never read. */
function unknownHook({ name, span, value }: RegisteredHook): Gap[] {
  const isLost = value !== undefined && isOpaque(value) && value.options().some(({ kind }) => kind === "unknown")
  return isLost && name.includes(".")
    ? [{ span, extent: "value", message: `The \`${name}\` hook could not be evaluated.` }]
    : []
}

const onceEach = <Each extends Note>(notes: readonly Each[]): Each[] => [
  ...new Map(notes.map((note) => [JSON.stringify([note.span, note.message]), note])).values(),
]

function launchesOf(
  { loader }: HookSetting,
  { loadEffects }: Pick<Toolset, "loadEffects">,
  hooks: readonly Hook[],
): Launch[] {
  const isPlugin = (file: string): boolean => loader.starts.some((start) => start.file === file)
  const opening = [...loader.starts, ...loadEffects.map((effect) => ({ file: effect.span.file, effects: [effect] }))]
  const launches = [
    ...opening.map(({ file, effects }): Launch => {
      const part = { kind: isPlugin(file) ? "plugin" : "tool-file", name: basename(file), span: startOf(file) } as const
      return { part, when: "open", effects }
    }),
    ...hooks.map(({ name, span, behaviour }): Launch => {
      const when = TRIGGERS.find(([pattern]) => pattern.test(name))?.[1] ?? "prompt"
      return { part: { kind: "hook", name, span }, when, effects: behaviour.effects }
    }),
  ]
  return launches.filter(({ effects }) => effects.length > 0)
}
