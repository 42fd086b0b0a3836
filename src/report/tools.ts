import type { LaunchEntry } from "../engine/launches.js"
import type { AgentAccess, Inventory, Reach, ToolEntry } from "../engine/tools.js"
import { nounOf } from "../facts/surfaces.js"
import { type Group, groupsOf } from "../policy/groups.js"
import { WHEN } from "../policy/launches.js"
import type { Outcome } from "../policy/standing.js"
import { defuseCommands, printable } from "./escape.js"
import { type Palette, paletteOf } from "./palette.js"
import { type Cell, shortList, tableLines } from "./table.js"
import { placeText, upgradeLines } from "./upgrade.js"

const COLOURS = { runs: "yellow", prompts: "green", refused: "cyan", hidden: "dim" } as const
const ORDER = Object.keys(COLOURS)
const OUTCOME_WIDTH = 8
const MOST_AGENTS = 4
const MOST_NAMES = 3
const UNCHECKED = "!"

/** The output of `tools`: one page for each project and version of OpenCode. */
export function formatTools(inventories: readonly Inventory[], options: { readonly colour: boolean }): string {
  const palette = paletteOf(options.colour)
  const pages = inventories.flatMap((inventory) => sections(inventory, palette))
  return defuseCommands(`${pages.map((lines) => lines.join("\n")).join("\n\n")}\n`)
}

function sections(inventory: Inventory, palette: Palette): string[][] {
  const { root, opencode, opencodeReason, agents, tools, builtIns, launches, cautions, upgrade } = inventory
  const table = (titles: string[], rows: Cell[][]): string[] =>
    tableLines([titles.map((title) => [palette.dim(title)]), ...rows])
  const heading = [
    `${palette.bold(printable(root === "." ? "This project" : root))} under OpenCode ${opencode[0]}.x${opencodeReason ? `, because ${printable(opencodeReason)}` : ""}`,
    palette.dim(`Agents: ${printable(agents.join(", "))}`),
  ]
  const custom = table(
    [
      tools.some(({ source }) => source === "mcp") ? "CUSTOM OR MCP TOOL" : "CUSTOM TOOL",
      "CAN",
      "THE MODEL STEERS",
      "WHAT HAPPENS",
    ],
    tools.map((tool) => toolRow(tool, palette)),
  )
  const own = table(
    ["BUILT-IN OR MCP", "WHAT HAPPENS"],
    builtIns.map(({ id, access }) => [[printable(id)], accessLines(access, palette)]),
  )
  if (tools.some(({ reach }) => reach.some(({ unchecked }) => unchecked.length > 0)))
    custom.push(
      "",
      palette.dim(
        `  ${UNCHECKED} No check or prompt keeps this argument from doing harm. Run opencode-lint to see how.`,
      ),
    )
  const notes = cautions.map((note) => `  ${palette.dim(printable(placeText(note)))}  ${printable(note.message)}`)
  return [
    heading,
    tools.length > 0 ? custom : ["  No custom tool is loaded."],
    own,
    ...(launches.length > 0
      ? [
          table(
            ["RUNS WITH NO PROMPT", "CAN", "WHEN"],
            launches.map((it) => launchRow(it, palette)),
          ),
        ]
      : []),
    ...(notes.length > 0 ? [[palette.bold("Keep in mind"), ...notes]] : []),
    ...(upgrade ? [upgradeLines(root, upgrade, palette)] : []),
  ]
}

const can = ({ capability, targets }: Pick<Reach, "capability" | "targets">): string =>
  printable(targets.length > 0 ? `${capability}: ${shortList(targets, MOST_NAMES)}` : capability)

const launchRow = (launch: LaunchEntry, palette: Palette): Cell[] => [
  [`${nounOf(launch.kind)} ${palette.bold(printable(launch.name))}`, palette.dim(`  ${printable(placeText(launch))}`)],
  launch.reach.map(can),
  [WHEN[launch.when]],
]

function toolRow(tool: ToolEntry, palette: Palette): Cell[] {
  const steered = ({ steeredBy, unchecked }: Reach): string => {
    const open = unchecked.map((name) => palette.red(printable(name) + UNCHECKED))
    const checked = steeredBy.filter((name) => !unchecked.includes(name)).map(printable)
    return shortList([...open, ...checked], MOST_NAMES + 1) || "-"
  }
  const remarks = (...texts: (string | false | undefined)[]): string[] =>
    texts.flatMap((text) => (text ? palette.dim(`  ${printable(text)}`) : []))
  const handoffs = tool.handoffs.map(({ kind, to, arguments: names }): [string, string] => [
    printable(`hands off to ${kind}: ${to}`),
    printable(shortList(names, MOST_NAMES + 1)),
  ])
  const isIdle = tool.reach.length === 0 && !tool.partial && tool.handoffs.length === 0
  return [
    [palette.bold(printable(tool.id)), ...remarks(placeText(tool), tool.replacesBuiltIn && "replaces the built-in")],
    [
      ...(isIdle ? ["-"] : tool.reach.map(can)),
      ...handoffs.map(([to]) => to),
      ...remarks(tool.partial && "partly analysed"),
    ],
    isIdle ? ["-"] : [...tool.reach.map(steered), ...handoffs.map(([, names]) => names)],
    [...accessLines(tool.access, palette), ...remarks(tool.askFault && `it ${tool.askFault}`)],
  ]
}

/** One line for the agents that fare alike, and below it one for each other outcome that some inputs get. */
function accessLines(access: readonly AgentAccess[], palette: Palette): string[] {
  const groups = groupsOf(access, ({ outcome, except }) => JSON.stringify([outcome, except]))
  const largest = groups.reduce<AgentAccess[]>((most, group) => (group.length > most.length ? group : most), [])
  const label = (outcome: Outcome): string => palette[COLOURS[outcome]](outcome.padEnd(OUTCOME_WIDTH))
  const rest = largest.length > MOST_AGENTS ? largest : undefined
  const rank = (group: Group<AgentAccess>): number => (group === rest ? ORDER.length : ORDER.indexOf(group[0].outcome))
  const names = (group: readonly AgentAccess[]): string => {
    if (group.length === access.length) return "every agent"
    if (group === rest) return `the other ${group.length} agents`
    return printable(group.map(({ agent }) => agent).join(", "))
  }
  return groups
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((group) => [
      `${label(group[0].outcome)} ${names(group)}`,
      ...groupsOf(group[0].except, ({ outcome }) => outcome).map((same) => {
        const patterns = shortList(
          same.map(({ pattern }) => `\`${printable(pattern)}\``),
          MOST_NAMES + 1,
        )
        return `${"".padEnd(OUTCOME_WIDTH)} ${palette.dim(`but ${same[0].outcome} for ${patterns}`)}`
      }),
    ])
}
