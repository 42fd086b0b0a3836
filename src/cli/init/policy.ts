import { rulesToMeet } from "../../engine/policy-rules.js"
import { Workspace } from "../../engine/workspace.js"
import { withPreset } from "../../fixes/config/set-preset.js"
import { bomOf } from "../../fixes/save.js"
import { Sheet } from "../../fixes/sheet.js"
import { formatDiff } from "../../report/diff.js"
import { count } from "../../report/summary.js"
import { filesOf, layoutOf } from "../../workspace/discovery.js"
import { programWords } from "../invocation.js"
import { nameOf, print } from "../terminal.js"
import { create, say } from "./create.js"
import type { Preset } from "./flags.js"

/** Adopts a preset. A config that is missing is written, and for those that are there a patch is printed. */
export function addPolicy(root: string, preset: Preset): void {
  const workspace = new Workspace({ cwd: root })
  const top = layoutOf(root, { cwd: root })
  const files = filesOf(top)
  const textOf = (file: string): string | undefined => {
    const content = files.read(file)
    return "text" in content ? content.text : undefined
  }
  const found = workspace.projects(["."])
  const layouts = found.length > 0 ? found : [top]
  const { texts, left, mask } = rulesToMeet(preset, root, layouts)

  const wanted = new Map(texts)
  // A project with a config of its own does not get the policy from the one at the root.
  for (const { sources, policy } of new Set([top, ...layouts].map((layout) => workspace.configFor(layout.root)))) {
    const [file] = sources
    if (file === undefined || policy?.extends === preset) continue
    const text = withPreset(new Sheet(file, textOf(file) ?? ""), preset)
    if (text === undefined) say(`Set \`policy.extends\` to \`${preset}\` in ${nameOf(file)}.`)
    else wanted.set(file, text)
  }

  const patches = [...wanted].flatMap(([file, after]) => {
    const before = textOf(file)
    if (before === undefined) {
      create(root, file, after)
      return []
    }
    const bom = bomOf(file)
    return formatDiff(nameOf(file), bom + mask(before), bom + mask(after))
  })
  const program = programWords().join(" ")
  if (left > 0) say(`No rule can end ${count(left, "violation")} of the policy, which \`${program}\` will show.`)
  if (patches.length === 0) return
  say(`The policy needs this patch. To make it, run \`${program} init --policy ${preset} | git apply\`.`, "")
  patches.forEach(print)
}
