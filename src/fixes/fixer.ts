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
import { addAskRule, moveFirst, removeKey, renameKey } from "./config/rearrange.js"
import type { Edit, Fix } from "./fix.js"
import { Sheet } from "./sheet.js"
import { shellToArgv } from "./shell/shell-to-argv.js"

/** A longer script is a bundle: the next build would undo a fix, and planning one would walk it all again. */
const MAX_SCRIPT_LENGTH = 300_000
const CONFIG_FILE = /\.(jsonc?|md)$/

/** Turns the intents of one project's reports into edits. */
export class Fixer {
  private readonly sheets = new Map<string, Sheet | undefined>()
  private readonly scripts = new Map<string, Script | undefined>()

  constructor(private readonly files: Files) {}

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
      case "shell-to-argv": {
        const script = this.script(intent.call.file)
        const edits = script && shellToArgv(intent.call, intent.api, script)
        // The last call that needs an import removes it, and so must see the others gone.
        return unsafe(
          "Start the program with an argument array, without a shell",
          edits,
          `imports of ${intent.call.file}`,
        )
      }
      case "rename-key":
        return unsafe(`Rename the key to \`${intent.to}\``, this.rename(intent), `${intent.to} in ${intent.key.file}`)
      case "fields-to-args": {
        const script = this.script(intent.key.file)
        return unsafe("Give the fields to `args`", script && fieldsToArgs(intent.key, intent.from, script))
      }
      case "remove-key": {
        const sheet = this.sheet(intent.key.file)
        // Each removal counts on the commas and the entries around it.
        return unsafe("Remove the key", sheet && removeKey(sheet, intent.key.start), `entries of ${intent.key.file}`)
      }
      case "move-first": {
        const sheet = this.sheet(intent.entry.file)
        return unsafe(
          "Move the catch-all rule first",
          sheet && moveFirst(sheet, intent.entry.start, intent.cancelled.start),
        )
      }
    }
  }

  private rename({ key, to }: Extract<FixIntent, { kind: "rename-key" }>): Edit[] | undefined {
    if (CONFIG_FILE.test(key.file)) {
      const sheet = this.sheet(key.file)
      return sheet && renameKey(sheet, key.start, to)
    }
    const script = this.script(key.file)
    return script && renameProperty(key, to, script)
  }

  private askFirst(intent: AskIntent, project: Project): Fix | undefined {
    const script = this.scriptOf(intent.tool)
    const ask = script && addAsk(intent, script, project.toolset.tools)
    if (!ask || !intent.addsRule) return unsafe("Await `context.ask` first", ask)
    const config = this.ownConfig(project)
    const rule = config && addAskRule(config, intent.key)
    return unsafe(`Await \`context.ask\` first, and set \`${intent.key}\` to "ask"`, rule && [...ask, ...rule])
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
      return "text" in content && content.text.length <= MAX_SCRIPT_LENGTH ? Script.parse(file, content) : undefined
    })
  }

  private sheet(file: string): Sheet | undefined {
    return remember(this.sheets, file, () => {
      const content = this.files.read(file)
      return "text" in content ? new Sheet(file, content.text) : undefined
    })
  }
}

function unsafe(description: string, edits: Edit[] | undefined, claim?: string): Fix | undefined {
  return edits && { description, safe: false, edits, claim }
}
