import type { ApiCall, CallResult, Evaluator, Module, Parameter } from "../../evaluate/evaluator.js"
import { createEvaluator } from "../../evaluate/index.js"
import type { View } from "../../evaluate/view.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Gap, Span } from "../../facts/source.js"
import { isInHarness, type HarnessFiles } from "../hooks/harness.js"
import { ignoreEffects } from "../tools/loader.js"
import { entriesOf, optionsOfKind, textOf } from "../tools/values.js"
import { Harness } from "./harness.js"
import { modelsIn } from "./models.js"
import { isRegistering, isSdkCall, registrationsIn, SERVER_HOST, type Registration } from "./sdk.js"
import { sitesIn, type Site } from "./sites.js"

/** A registration, with the call that made it. */
export type Registered = Registration & { readonly span: Span }

/** Listeners for signals, errors and closed streams shut a server down, and no call of a tool sets them off. */
const LISTENS_TO_PROCESS = /^process\.(?:\w+\.)?(?:on|once|addListener)$/
const LISTENS = /\.(?:on|once|catch|finally)$/

const FROM_PACKAGE = Array<Parameter>(4).fill("?")
const FROM_UNSEEN_CALLER = Array<Parameter>(6).fill({ unresolved: "the caller that sets up this MCP server" })

const NOT_REACHED =
  "The start of the MCP server could not be followed to this call, so its tools may be missing or only partly checked."

const placeKey = (span: Span | undefined): string => (span ? `${span.file}:${span.start}-${span.end}` : "")

/** Evaluates the start of a server, and collects what it registers. */
export class Startup {
  readonly evaluator: Evaluator
  readonly harness: Harness
  readonly gaps: Gap[] = []
  private readonly found = new Map<string, Registered>()
  /** The functions that the code has handed to packages, as in `program.action(serve)`. */
  private readonly callbacks = new Map<string, View>()
  private readonly reached = new Set<string>()
  private readonly registered = new Set<string>()
  private readonly handlers = new Set<string>()
  private sites?: ReturnType<typeof sitesIn> & { readonly moduleCount: number }

  constructor(
    private readonly entry: string,
    private readonly files: HarnessFiles,
    settings: AnalysisSettings,
  ) {
    this.evaluator = createEvaluator({
      files,
      host: SERVER_HOST,
      main: entry,
      models: modelsIn(files),
      asApis: [...settings.sanitizers, ...settings.sinks],
      onLoad: (call) => this.observe(call),
    })
    this.harness = new Harness(this.evaluator, files)
  }

  get registrations(): Registered[] {
    return [...this.found.values()]
  }

  get modules(): Module[] {
    return this.evaluator.modules().filter((module) => !isInHarness(module))
  }

  /**
   * Many servers are made later than their file is loaded: in a command's action, in the handler of an HTTP route, or
   * in a function that the file exports for a launcher. While tools are still missing, those are called in turn. As a
   * last resort, so is the function around each call that has not been reached, which is known as forced execution.
   */
  run(): void {
    const { exports } = this.evaluator.load(this.entry)
    for (const callback of this.callbacks.values()) if (this.isWanting()) this.call(callback, FROM_PACKAGE)
    for (const site of this.unreached("create")) if (this.isWanting()) this.force(site)
    for (const [, value] of entriesOf(exports))
      for (const exported of optionsOfKind(value, "function"))
        if (this.found.size === 0) this.call(exported, FROM_UNSEEN_CALLER)
    for (const site of this.unreached("register")) {
      this.gaps.push({ span: site.span, message: NOT_REACHED, extent: "value" })
      this.force(site)
    }
  }

  private isWanting(): boolean {
    return this.found.size === 0 || this.unreached("register").length > 0
  }

  private unreached(does: Site["does"]): Site[] {
    const { modules } = this
    if (this.sites?.moduleCount !== modules.length)
      this.sites = { ...sitesIn(modules, this.files), moduleCount: modules.length }
    const { sites, ownMethods } = this.sites
    // Where the server has a registry of its own with such a method, the call is most likely one of that.
    return sites.filter((site) => site.does === does && !ownMethods.has(site.name) && !this.isReached(site))
  }

  private isReached({ span }: Site): boolean {
    return this.reached.has(placeKey(span))
  }

  private force(site: Site): void {
    const { holder, method } = site
    if (!holder || this.isReached(site)) return
    const isClass = holder.kind === "function" && holder.get("prototype").keys().length > 0
    const self = isClass ? this.call(this.harness.constructing, FROM_UNSEEN_CALLER, holder) : holder
    const callees = method === undefined ? (isClass ? [] : [holder]) : [holder, self].map((it) => it?.get(method))
    const callee = callees.find((each) => each?.kind === "function")
    if (callee && !this.isReached(site)) this.call(callee, FROM_UNSEEN_CALLER, self)
  }

  private call(callee: View, parameters: readonly Parameter[], self?: View): View | undefined {
    const { result, gaps } = this.evaluator.call(callee, parameters, (call) => this.observe(call), self)
    this.gaps.push(...gaps)
    return result
  }

  private observe(call: ApiCall): CallResult | undefined {
    const registrations = registrationsIn(call)
    for (const registration of registrations) this.add(registration, call)
    if (registrations.length > 0 || !isRegistering(call)) this.reached.add(placeKey(call.span))
    // The SDK calls a server's other handlers, such as those for resources, only when the client asks for them.
    if (registrations.length > 0 || isSdkCall(call) || LISTENS_TO_PROCESS.test(call.name))
      return { kind: "subscription" }
    if (!LISTENS.test(call.name)) this.keepCallbacks(call)
    return ignoreEffects(call)
  }

  /** A server that is made once for each transport registers the same tools again. */
  private add(registration: Registration, { span, stack }: ApiCall): void {
    const name = registration.kind === "tool" ? registration.declaration.name.options().map(textOf) : registration.kind
    const code = placeKey(registration.handler.span)
    const keyAt = (place: Span): string => [name, placeKey(place)].join()
    // Code that replaces `server.addTool` may wrap each handler in one function. That function is analysed with the
    // first tool, and every handler is analysed by itself in any case.
    const isWrapped = stack.some((place) => this.registered.has(keyAt(place)))
    if (isWrapped && this.handlers.has(code)) return
    this.registered.add(keyAt(span))
    this.handlers.add(code)
    const key = `${keyAt(span)} ${code}`
    if (!this.found.has(key)) this.found.set(key, { ...registration, span })
  }

  private keepCallbacks(call: ApiCall): void {
    for (const given of call.arguments) {
      const values = given.kind === "object" ? entriesOf(given).map(([, value]) => value) : [given]
      for (const value of values)
        if (value.kind === "function" && value.span) this.callbacks.set(placeKey(value.span), value)
    }
  }
}
