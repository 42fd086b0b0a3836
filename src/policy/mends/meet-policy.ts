import type { RulesIntent } from "../../facts/fix.js"
import type { Project } from "../../facts/project.js"
import { rulebooks } from "../rulebook.js"
import type { Violation } from "../team/violations.js"
import { closing } from "./close-routes.js"
import { changesFor } from "./tighten.js"

/** The change of the rules that ends a violation for its first agent. None where it takes a change of code. */
export function endViolation(project: Project, { agents, route, tightening }: Violation): RulesIntent | undefined {
  const agent = rulebooks(project).agents.find(({ name }) => name === agents[0])
  const wanted = tightening ? [tightening] : agent && route && closing(project, agent, route, false)
  const changes = wanted && changesFor(project, wanted)
  return changes && { kind: "change-rules", description: "Write the rule that the policy asks for", changes }
}
