import type { Defect, Effect } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import type { Files } from "../../workspace/files.js"
import { exposureToAll, exposureToAnyHost, remoteHostsOf, sentBy } from "../surfaces/exposures.js"
import { mayHoldSource, Slicer } from "./slice.js"

const SUBJECT = "This call"

/** The requests and command lines in code that send the user's secrets to a host where they do not belong. */
export function findLeaks(files: Files, effects: readonly Effect[]): Defect[] {
  const slicers = new Map<string, Slicer | undefined>()
  const byPlace = new Map<string, Effect[]>()
  for (const effect of effects) remember(byPlace, `${effect.span.file}:${effect.span.start}`, () => []).push(effect)
  return [...byPlace.values()].flatMap((all) => {
    const request = all.find(({ capability }) => capability === "network")
    if (!request) return []
    const { span, api } = request
    // The effects of one API call are those of one command line. A helper's other calls only share its place.
    const own = all.filter((effect) => effect.api === api)
    const startsProcess = own.some(({ capability }) => capability === "shell")
    const byLine = startsProcess ? sentBy(SUBJECT, span, { effects: own, started: [] }) : []
    if (byLine.length > 0) return byLine
    const slicer = remember(slicers, span.file, () => {
      const content = files.read(span.file)
      return "text" in content && mayHoldSource(content.text) ? Slicer.of(span.file, content) : undefined
    })
    const hosts = remoteHostsOf(all)
    const isOpen = all.every(({ capability, target }) => capability !== "network" || target === undefined)
    const sources = hosts.length > 0 || isOpen ? (slicer?.sourcesOf(span, api, startsProcess) ?? []) : []
    return sources.flatMap((source) =>
      isOpen ? exposureToAnyHost(SUBJECT, span, source) : exposureToAll(SUBJECT, span, source, hosts),
    )
  })
}
