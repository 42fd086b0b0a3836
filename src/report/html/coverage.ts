import type { Caution } from "../../engine/cautions.js"
import type { Dossier } from "../../engine/dossier.js"
import type { LaunchEntry } from "../../engine/launches.js"
import type { LintResult } from "../../engine/result.js"
import { nounOf } from "../../facts/surfaces.js"
import { WHEN } from "../../policy/launches.js"
import { DOING } from "../../policy/wording.js"
import { count } from "../summary.js"
import { markup, place, projectName, prose, table, type Content, type Markup } from "./markup.js"

/** Up to this many projects with unread parts are shown open. */
const MOST_OPEN = 3

/** What each project's result rests on: what was not read, then its tools, what runs unasked, and the files. */
export function coverage({ failures, unread }: LintResult, dossiers: readonly Dossier[]): Markup {
  const lost = [
    ...failures.map(({ project, message }) => markup`<li><b>${projectName(project)}</b>: ${message}</li>`),
    ...unread.map((file) => markup`<li><span class="place">${file}</span> OpenCode does not load it from there.</li>`),
  ]
  const partial = dossiers.filter(({ blindSpots }) => blindSpots.length > 0)
  const isOpen = (dossier: Dossier): boolean =>
    dossiers.length === 1 || (partial.length <= MOST_OPEN && partial.includes(dossier))
  return markup`${lost.length > 0 && markup`<ul class="notice">${lost}</ul>`}
    ${dossiers.map((dossier) => projectOf(dossier, isOpen(dossier)))}`
}

function projectOf(dossier: Dossier, isOpen: boolean): Markup {
  const { root, opencode, tools, launches, files, blindSpots, cautions } = dossier
  const state =
    blindSpots.length > 0
      ? markup`<span class="badge warning">${blindSpots.length} not read</span>`
      : markup`<span class="badge prompts">all read</span>`
  const handed = tools.flatMap(({ receivers }) => receivers).length
  const paths = files.map((file) => markup`<li class="place">${file}</li>`)
  return markup`<details class="project" data-project="${root}"${isOpen && " open"}>
    <summary>${state} <b>${projectName(root)}</b>
    <span class="aside">OpenCode ${opencode[0]}.x, ${count(tools.length, "tool")}, ${count(files.length, "file")}${handed > 0 && `, ${count(handed, "handoff")} to code that was not read`}</span></summary>
    ${notes("Not read", blindSpots)}${notes("Keep in mind", cautions)}
    ${leftOut("The linter's config hides the findings in", dossier.ignored)}
    ${leftOut("The linter's config switches off", dossier.rulesOff)}
    ${toolTable(tools)}${launchTable(launches)}
    <details><summary>The files that were read</summary><ul>${paths}</ul></details></details>`
}

function notes(title: string, list: readonly Caution[]): Content {
  const items = list.map((note) => markup`<li>${prose(note.message)} ${place(note)}</li>`)
  return items.length > 0 && markup`<h3>${title}</h3><ul>${items}</ul>`
}

const leftOut = (lead: string, names: readonly string[]): Content =>
  names.length > 0 && markup`<p>${lead} <code>${names.join(", ")}</code>.</p>`

const abilities = (reach: LaunchEntry["reach"]): Content =>
  reach.map(({ capability, targets }) => {
    return markup`<div>${DOING[capability]}${targets.length > 0 && markup`: <code>${targets.join(", ")}</code>`}</div>`
  })

const handoffs = (receivers: readonly string[]): Content =>
  receivers.length > 0 &&
  markup`<div>hand model text to code that was not read: <code>${receivers.join(", ")}</code></div>`

function section(title: string, titles: readonly string[], rows: readonly Markup[]): Content {
  return rows.length > 0 && markup`<h3>${title}</h3>${table(title, titles, markup`<tbody>${rows}</tbody>`)}`
}

function toolTable(tools: Dossier["tools"]): Content {
  const rows = tools.map((tool) => {
    return markup`<tr><th scope="row">${tool.id}<small>${place(tool)}</small></th>
      <td>${abilities(tool.reach)}${handoffs(tool.receivers)}${tool.partial && markup`<span class="badge warning">partly analysed</span>`}</td>
      <td>${tool.description}</td></tr>`
  })
  return section("Custom tools", ["Tool", "Can", "What the model is told"], rows)
}

function launchTable(launches: readonly LaunchEntry[]): Content {
  const rows = launches.map((launch) => {
    return markup`<tr><th scope="row">${nounOf(launch.kind)} ${launch.name}<small>${place(launch)}</small></th>
      <td>${abilities(launch.reach)}</td><td>${WHEN[launch.when]}</td></tr>`
  })
  return section("Runs with no prompt, whatever the permissions say", ["Part", "Can", "When"], rows)
}
