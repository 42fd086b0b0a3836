import { dirname, join } from "node:path"
import type { AskIntent, FixIntent } from "../facts/fix.js"
import type { Project } from "../facts/project.js"
import type { Tool } from "../facts/tool.js"
import { remember } from "../util/remember.js"
import { topOf } from "../workspace/discovery.js"
import type { Files } from "../workspace/files.js"
import { isInside } from "../workspace/paths.js"
import { addAsk } from "./code/add-ask.js"
import { enforceSchema } from "./code/enforce-schema.js"
import { moveDescribe } from "./code/move-describe.js"
import { fieldsToArgs, renameProperty } from "./code/rename-property.js"
import { Script } from "./code/script.js"
import { addRules } from "./config/add-rules.js"
import { changeRules } from "./config/change-rules.js"
import { moveFirst, removeKey, renameKey } from "./config/rearrange.js"
import { isConfigFile, unsafe, type Fix } from "./fix.js"
import { mendFlow, type Workshop } from "./flow/mend-flow.js"
import { Helpers } from "./helpers/helpers.js"
import { Sheet } from "./sheet.js"

/** A longer script is a bundle: the next build would undo a fix, and planning one would walk it all again. */
const MAX_SCRIPT_LENGTH = 300_000

/** Turns the intents of one project's reports into edits. */
export class Fixer {
  private readonly sheets = new Map<string, Sheet | undefined>()
  /** All the findings that one route opens share one intent. */
  private readonly ruleFixes = new Map<FixIntent, Fix | undefined>()
  private readonly scripts = new Map<string, Script | undefined>()
  private readonly workshops = new Map<Project, Workshop>()

  /** `begun` are the files that earlier fixes have changed, and may have made longer than the limit. */
  constructor(
    private readonly files: Files,
    private readonly begun: ReadonlySet<string> = new Set(),
  ) {}

  /** Undefined where the code is not written in a way that can be changed with confidence. */
  plan(intent: FixIntent, project: Project): Fix | undefined {
    const fix = this.fixFor(intent, project)
    const repository = topOf(project.layout)
    return fix?.edits.every(({ span }) => isInside(repository, span.file)) ? fix : undefined
  }

  private fixFor(intent: FixIntent, project: Project): Fix | undefined {
    switch (intent.kind) {
      case "enforce-schema": {
        const script = this.scriptOf(intent.tool)
        return script && enforceSchema(intent.tool, script, project.toolset.tools)
      }
      case "move-describe": {
        const script = this.script(intent.describe.file)
        return script && moveDescribe(intent.describe, script)
      }
      case "add-ask":
        return this.askFirst(intent, project)
      case "mend-flow":
        return (
          mendFlow(intent, this.workshop(project)) ?? (intent.otherwise && this.askFirst(intent.otherwise, project))
        )
      case "rename-key": {
        const { key, to } = intent
        if (isConfigFile(key.file)) {
          const sheet = this.sheet(key.file)
          return sheet && renameKey(sheet, key.start, to)
        }
        const script = this.script(key.file)
        return unsafe(`Rename the key to \`${to}\``, script && renameProperty(key, to, script))
      }
      case "fields-to-args": {
        const script = this.script(intent.key.file)
        return unsafe("Give the fields to `args`", script && fieldsToArgs(intent.key, intent.from, script))
      }
      case "change-rules":
        return remember(this.ruleFixes, intent, () => {
          const open = (file?: string): Sheet | undefined => (file ? this.sheet(file) : this.ownConfig(project))
          const { description, changes, retires, turn = "mend-rules" } = intent
          return unsafe(description, changeRules(changes, project, open), { turn, retires, writesRules: true })
        })
      case "remove-key": {
        const sheet = this.sheet(intent.key.file)
        return sheet && removeKey(sheet, intent.key.start)
      }
      case "move-first": {
        const sheet = this.sheet(intent.entry.file)
        return sheet && moveFirst(sheet, intent.entry.start, intent.cancelled.start)
      }
    }
  }

  private workshop(project: Project): Workshop {
    return remember(this.workshops, project, () => {
      const { files } = this
      const scriptAt = (file: string): Script | undefined => this.script(file)
      const hasContext = project.opencode.askFunction === "context.ask"
      return { files, scriptAt, hasContext, helpers: new Helpers(project, files, scriptAt) }
    })
  }

  private askFirst(intent: AskIntent, project: Project): Fix | undefined {
    const { tool, key, rules } = intent
    const script = this.scriptOf(tool)
    const ask = script && addAsk(intent, script, project.toolset.tools)
    if (!ask || rules.length === 0) return unsafe("Await `context.ask` first", ask, { turn: "prompt" })
    const sheet = this.ownConfig(project)
    const added = sheet && addRules(sheet, rules)
    const description = `Await \`context.ask\` first, and set \`${key}\` to "ask"`
    return (
      added &&
      unsafe(description, [...ask, ...added], { turn: "prompt", adds: { sheet, rules }, claim: `rule for ${key}` })
    )
  }

  /** The project's own config that OpenCode reads last, or a new one. */
  private ownConfig({ layout, permissions }: Project): Sheet | undefined {
    const folders = [layout.root, join(layout.root, ".opencode")]
    const own = permissions.files.findLast((file) => /opencode\.jsonc?$/.test(file) && folders.includes(dirname(file)))
    const file = own ?? join(layout.root, "opencode.json")
    return this.files.kind(file) === undefined ? new Sheet(file, "") : this.sheet(file)
  }

  private scriptOf({ schemaSpan }: Tool): Script | undefined {
    return schemaSpan && this.script(schemaSpan.file)
  }

  private script(file: string): Script | undefined {
    return remember(this.scripts, file, () => {
      const content = this.files.read(file)
      const isFixable = "text" in content && (content.text.length <= MAX_SCRIPT_LENGTH || this.begun.has(file))
      return isFixable ? Script.parse(file, content) : undefined
    })
  }

  private sheet(file: string): Sheet | undefined {
    return remember(this.sheets, file, () => {
      const content = this.files.read(file)
      return "text" in content ? new Sheet(file, content.text) : undefined
    })
  }
}
