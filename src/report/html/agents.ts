import type { Dossier } from "../../engine/dossier.js"
import { groupsOf } from "../../policy/groups.js"
import { EXTENTS, POWERS, type AgentPowers, type Extent, type Power } from "../../policy/powers.js"
import { capitalised } from "../../policy/wording.js"
import { EXTENT_MEANINGS, POWER_MEANINGS } from "../overview.js"
import { count } from "../summary.js"
import { shortList } from "../table.js"
import { markup, projectName, table, type Markup } from "./markup.js"

const MOST_NAMES = 4

const extentBadge = (extent: Extent): Markup => markup`<span class="badge ${extent}">${extent}</span>`

/** Agents against what they can do, with a legend. */
export function matrix(dossiers: readonly Dossier[]): Markup {
  const powers = POWERS.map((name) => markup`${capitalised(name)}<small>${POWER_MEANINGS[name]}</small>`)
  const titles = ["Agents", ...powers, markup`Not known<small>unread tools that run with no prompt</small>`]
  const legend = EXTENTS.map((extent) => markup`<li>${extentBadge(extent)} ${EXTENT_MEANINGS[extent]}</li>`)
  return markup`<ul class="legend">${legend}</ul>${table("Agents and what they can do", titles, dossiers.map(rowsOf))}`
}

/** Agents that can do the same by the same means share a row. */
function rowsOf({ root, opencode, agents, blindSpots, launches }: Dossier): Markup {
  // Without these, a row of green would read as a clean bill of health.
  const caveats = [
    blindSpots.length > 0 && `${count(blindSpots.length, "part")} not read`,
    launches.length > 0 && `${count(launches.length, "part")} run with no prompt, whatever the agent`,
  ].filter(Boolean)
  const alike = groupsOf(agents, (powers) => JSON.stringify([POWERS.map((name) => powers[name]), powers.unknown]))
  const row = (same: readonly [AgentPowers, ...AgentPowers[]]): Markup =>
    markup`<tr><th scope="row">${same.map(({ agent }) => agent).join(", ")}</th>
      ${POWERS.map((name) => cell(same[0][name]))}<td><small>${shortList(same[0].unknown, MOST_NAMES)}</small></td></tr>`
  return markup`<tbody data-project="${root}"><tr class="group">
    <th scope="rowgroup" colspan="${POWERS.length + 2}">${projectName(root)} <span>${[`OpenCode ${opencode[0]}.x`, ...caveats].join(" · ")}</span></th>
    </tr>${alike.map(row)}</tbody>`
}

const cell = ({ extent, via }: Power): Markup =>
  markup`<td>${extentBadge(extent)}<small>${shortList(via, MOST_NAMES)}</small></td>`
