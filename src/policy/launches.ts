import type { Project } from "../facts/project.js"
import type { Launch, Trigger } from "../facts/surfaces.js"

/** Each continues "it runs". They stand in the order in which a session meets them. */
export const WHEN: Readonly<Record<Trigger, string>> = {
  open: "when the project opens",
  prompt: "with a prompt",
  command: "when the user calls it",
  read: "after a read",
  write: "after a write",
  shell: "with each shell call",
  "tool-call": "with a tool call",
  event: "on an event",
}

/** All that acts with no prompt, other than a tool that the model calls. */
export const launchesOf = ({ surfaces, toolset }: Project): Launch[] => [
  ...surfaces.launches,
  ...toolset.plugins.launches,
]
