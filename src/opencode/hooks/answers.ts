import type { ApiCall } from "../../evaluate/evaluator.js"
import type { View } from "../../evaluate/view.js"
import type { Plugins } from "../../facts/hooks.js"
import type { Action } from "../../facts/permissions.js"
import type { Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { ACTIONS } from "../config/shapes.js"
import { isNothing, optionsOfKind, textOf } from "../tools/values.js"
import { sent } from "./protocol.js"
import type { HookRunner, KnownHook } from "./runner.js"

/** The calls with which a plugin answers a prompt: the SDK's methods, and a request to the server's own route. */
const REPLIES = /\.postSession\w*Permissions?\w*$|\.permissions?\.(?:reply|respond)$/
const REPLY_ROUTE = /\/permissions?\//
/** Code with none of these words gives no answer. */
const MAY_ANSWER = /["'`](?:once|always|reject|evaluate)["'`]/g
const WRITTEN_REPLY = /(?<=["'`])(?:once|always|reject)(?=\\?["'`])/g
const REPLY_KEYS = ["response", "reply", "decision"]

type Answer = ReturnType<Plugins["answer"]>

/** What a call answers; none if it is no reply. A reply that is not constant may be a person's, and is not counted. */
function repliesIn(call: ApiCall, source: () => string): Action[] {
  const isRequest = /^fetch$|\._client\.post$/.test(call.name)
  const mentionsRoute = (view: View): boolean =>
    [view, view.get("url")].some((it) =>
      it
        .texts()
        .flat()
        .some((part) => part.kind === "literal" && REPLY_ROUTE.test(part.text)),
    )
  if (!REPLIES.test(call.name) && !(isRequest && call.arguments.slice(0, 1).some(mentionsRoute))) return []
  const holders = call.arguments.flatMap((it) => [it, it.get("body")]).flatMap((it) => optionsOfKind(it, "object"))
  const values = holders.flatMap((holder) => REPLY_KEYS.flatMap((key) => holder.get(key).options()))
  // The evaluator does not look into JSON text, so there the reply is read from the call as it is written.
  const texts = isRequest ? (source().match(WRITTEN_REPLY) ?? []) : values.map(textOf)
  return texts.flatMap((text): Action[] =>
    text === "reject" ? ["deny"] : text === "once" || text === "always" ? ["allow"] : [],
  )
}

/** Asks the hooks that hear of prompts what they answer. */
export class Answers {
  readonly overrides: Defect[] = []
  readonly hooks: readonly KnownHook[]
  private readonly known = new Map<string, Answer>()

  constructor(
    private readonly runner: HookRunner,
    hooks: readonly KnownHook[],
  ) {
    const any = { agent: "host.agent", key: "host.key", subject: "host.subject" }
    const mayAnswer = hooks.length > 0 && runner.mentions(MAY_ANSWER).length > 0
    this.hooks = (mayAnswer ? hooks : []).filter((hook) => {
      const answer = this.ask(hook, any, "ask")
      if (answer?.action === "allow") this.overrides.push(approval(hook, answer.span, answer.certain))
      return (answer ?? this.ask(hook, any, "allow")) !== undefined
    })
  }

  answer(agent: string, key: string, subject: string, action: Action): Answer {
    if (this.hooks.length === 0 || action === "deny") return undefined
    return remember(this.known, JSON.stringify([agent, key, subject, action]), () => {
      const text = subject === "*" ? sent("input") : JSON.stringify(subject)
      const prompt = { agent: JSON.stringify(agent), key: JSON.stringify(key), subject: text }
      return this.hooks.map((hook) => this.ask(hook, prompt, action)).findLast(Boolean)
    })
  }

  /** The loosest answer that a hook may give, where that is not the rules' own. */
  private ask(hook: KnownHook, prompt: { agent: string; key: string; subject: string }, action: Action): Answer {
    const body = this.runner.setting.protocol.promptCall(hook.name, { ...prompt, action })
    if (body === undefined) return undefined
    const answers = new Map<Action, Span>()
    let maySkip = false
    const gate = { awaited: false, caught: false }
    const place = this.runner.find(hook, /[\w$]+\.effect\s*=(?!=).*/) ?? hook.span
    this.runner.try(hook, body, {
      call: (call) => {
        const replies = repliesIn(call, () => this.runner.textAt(call.span))
        for (const reply of replies) answers.set(reply, call.span)
        // As a gate, the reply shows at the end whether every path has made it.
        return replies.length > 0 ? { kind: "gate", gate } : undefined
      },
      passed: ({ arguments: [effect], gates }) => {
        if (!effect || isNothing(effect)) return void (maySkip ||= gates.length === 0)
        for (const option of effect.options()) {
          const set = ACTIONS.find((known) => known === textOf(option))
          if (set === undefined || set === action) maySkip = true
          else answers.set(set, place)
        }
      },
    })
    const loosest = ACTIONS.find((known) => answers.has(known))
    const span = loosest && answers.get(loosest)
    if (!loosest || !span) return undefined
    const certain = !maySkip && answers.size === 1
    const verb = loosest === "allow" ? "approve" : loosest === "deny" ? "refuse" : "ask about"
    const message = `This plugin ${certain ? "will" : "may"} ${verb} the call, whatever the rules and the user say.`
    return { action: loosest, span, certain, message }
  }
}

const approval = ({ name }: KnownHook, span: Span, isAlways: boolean): Defect => ({
  span,
  kind: `approves ${name}`,
  message: `The plugin approves ${isAlways ? "every prompt" : "prompts"} before the user sees ${isAlways ? "it" : "them"}, so an \`ask\` in the config is not what it seems.`,
  advice: "Remove the answer, and write an `allow` rule in the config for what needs no prompt.",
})
