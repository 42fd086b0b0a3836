import type { Overview } from "../engine/overview.js"
import { EXTENTS, POWERS, type Extent, type Power, type PowerName } from "../policy/powers.js"
import { defuseCommands, printable } from "./escape.js"
import { paletteOf, type Palette } from "./palette.js"
import { count } from "./summary.js"
import { shortList, tableLines, type Cell } from "./table.js"

export const EXTENT_MEANINGS: Record<Extent, string> = {
  any: "with no prompt, and the model chooses what",
  some: "with no prompt, as far as the rules or a tool's code allow",
  prompts: "only after a prompt",
  none: "not at all",
}

export const POWER_MEANINGS: Record<PowerName, string> = {
  commands: "start programs or evaluate code",
  secrets: "read .env",
  writes: "change files or databases",
  network: "make requests",
}

const COLOURS = { any: "red", some: "yellow", prompts: "green", none: "dim" } as const
const MOST_NAMES = 2

/** The output of `tools --summary`: one row for each project and agent. */
export function formatOverviews(overviews: readonly Overview[], options: { readonly colour: boolean }): string {
  const palette = paletteOf(options.colour)
  const hasUnknown = overviews.some(({ agents }) => agents.some(({ unknown }) => unknown.length > 0))
  const titles = ["project", "opencode", "agent", ...POWERS, ...(hasUnknown ? ["not known"] : [])]
  const rows = overviews.flatMap(({ root, opencode, agents }) =>
    agents.map((powers): Cell[] => [
      [printable(root)],
      [`${opencode[0]}.x`],
      [printable(powers.agent)],
      ...POWERS.map((name) => [cellOf(powers[name], palette)]),
      [printable(shortList(powers.unknown, MOST_NAMES))],
    ]),
  )
  const legend = tableLines(
    [
      ...EXTENTS.map((extent) => [[extent], [EXTENT_MEANINGS[extent]]]),
      [["(…)"], ["the tools, or the @subagent, that it takes; a secret is .env"]],
    ],
    "",
  )
  const asides = overviews.flatMap(asideOf).map(printable)
  const lines = [
    ...tableLines([titles.map((title) => [palette.dim(title.toUpperCase())]), ...rows], ""),
    "",
    ...legend.map(palette.dim),
    ...(asides.length > 0 ? ["", "Not in the rows; `opencode-lint tools` lists these:", ...asides] : []),
  ]
  return defuseCommands(`${lines.join("\n")}\n`)
}

function cellOf({ extent, via }: Power, palette: Palette): string {
  const [first] = via
  const tools = first === undefined ? "" : ` (${printable(first)}${via.length > 1 ? ` +${via.length - 1}` : ""})`
  return palette[COLOURS[extent]](extent) + palette.dim(tools)
}

function asideOf({ root, opencode, launches, cautions }: Overview): string[] {
  const counts = [
    launches.length > 0 && `${count(launches.length, "part")} that OpenCode runs with no prompt`,
    cautions.length > 0 && `${count(cautions.length, "caution")} that may make the rows incomplete`,
  ].filter(Boolean)
  const name = root === "." ? "This project" : root
  return counts.length > 0 ? [`  ${name} under ${opencode[0]}.x has ${counts.join(", and ")}.`] : []
}
