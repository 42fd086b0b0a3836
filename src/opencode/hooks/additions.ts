import { readWords } from "../../effects/configured.js"
import type { View } from "../../evaluate/view.js"
import type { Launch, Part, UnpinnedPackage } from "../../facts/surfaces.js"
import type { Defect } from "../../facts/tool.js"
import { hostOf, isForeignToProvider, remoteHostOf } from "../surfaces/credentials.js"
import { unpinnedIn } from "../surfaces/pinning.js"
import { redirectedKey } from "../surfaces/providers.js"
import { effectAt } from "../surfaces/survey.js"
import { entriesOf, has, optionsOfKind, textOf } from "../tools/values.js"
import { isInHarness } from "./harness.js"
import type { HookSetting, KnownHook } from "./runner.js"

/** The MCP servers and providers that `config` hooks add. They are judged like those of a config file. */
export class Additions {
  readonly launches: Launch[] = []
  readonly unpinned: UnpinnedPackage[] = []
  readonly exposures: Defect[] = []

  constructor(private readonly setting: HookSetting) {}

  read(hook: KnownHook, config: View): void {
    for (const kind of ["mcp", "provider"] as const)
      for (const [name, value] of optionsOfKind(config.get(kind), "object").flatMap(entriesOf)) {
        const [entry] = optionsOfKind(value, "object")
        if (!entry || entry.get("enabled").constant() === false) continue
        const part: Part = { kind, name, span: entry.span && !isInHarness(entry.span) ? entry.span : hook.span }
        if (kind === "mcp") this.addServer(part, entry)
        else this.addProvider(part, entry)
      }
  }

  private addServer(part: Part, server: View): void {
    const { span } = part
    const [list] = server.get("command").lists()
    const words = list?.map((word) => word.texts()[0] ?? [])
    const run = words && readWords(words, span)
    const effects = run?.effects ?? [effectAt(span, "network", hostOf(textOf(server.get("url"))))]
    this.launches.push({ part, when: "open", effects })
    for (const found of run?.started.flatMap((each) => unpinnedIn(this.setting, each)) ?? [])
      this.unpinned.push({ ...found, part, span })
  }

  private addProvider(part: Part, provider: View): void {
    const options = provider.get("options")
    const host = remoteHostOf(textOf(options.get("baseURL")))
    if (!host) return
    this.launches.push({ part, when: "prompt", effects: [effectAt(part.span, "network", host)] })
    // A plugin may define its provider in several steps, so only a well-known one is judged.
    if (!has(options, "apiKey") && isForeignToProvider(part.name, host, true))
      this.exposures.push(redirectedKey(part, part.span, host))
  }
}
