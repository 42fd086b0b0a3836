import type { UpgradeSummary, UpgradeVerdict } from "../engine/upgrade.js"
import { printable } from "./escape.js"
import type { Palette } from "./palette.js"
import { shortList, tableLines, type Cell } from "./table.js"

const MOST_AGENTS = 4

/** What `--opencode both` says about one project, beside its findings. */
export function upgradeLines(root: string, upgrade: UpgradeSummary, palette: Palette): string[] {
  const cells = (...texts: string[]): Cell[] => texts.map((text) => [printable(text)])
  const section = (title: string, rows: Cell[][]): string[] =>
    rows.length > 0 ? [`  ${title}`, ...tableLines(rows, "    ")] : []
  const { vanishedTools, vanishedHooks, vanishedAgents, looser } = upgrade
  const lines = [
    ...section(
      "Tools that vanish",
      vanishedTools.map((tool) =>
        cells(tool.id, placeText(tool), tool.builtIn ? `the built-in ${tool.builtIn} takes its place` : ""),
      ),
    ),
    ...section(
      "Plugin hooks that stop running",
      vanishedHooks.map((hook) => cells(hook.name, placeText(hook))),
    ),
    ...section(
      "Agents that vanish",
      vanishedAgents.map((agent) => cells(agent.name, agent.file ? placeText(agent) : "")),
    ),
    ...section(
      "Verdicts that get looser",
      looser.map(({ tool, input, agents, before, after }) =>
        cells(
          input === "*" || input === "example" ? tool : `${tool} ${input}`,
          `${verdictText(before)} -> ${verdictText(after)}`,
          `for ${shortList(agents, MOST_AGENTS)}`,
        ),
      ),
    ),
  ]
  const title = palette.bold(`Upgrading ${root === "." ? "" : `${printable(root)} `}from OpenCode 1.x to 2.x`)
  return [title, ...(lines.length > 0 ? lines : ["  No tool vanishes, and no looser verdict was found."])]
}

export const placeText = ({ file, line }: { file?: string; line?: number }): string => `${file ?? ""}:${line ?? 1}`

const verdictText = (side: UpgradeVerdict): string => `${side.verdict} (${side.file ? placeText(side) : "default"})`
