import type { Tool } from "../../src/facts/tool.js"
import type { Report, Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"
import { oncePerPlace, reportDefect } from "../tool-reports.js"

export const missingDescription: Rule = {
  id: "missing-description",
  family: "description",
  level: "error",
  summary: "A tool's description is absent or blank.",
  help: {
    why: "The description is all that the model knows of a tool. With a blank one it calls the tool at the wrong times, or never. With no `description` key at all, OpenCode drops the tool without a word.",
    fix: "Write a sentence or two on what the tool does, when to use it, and what it changes.",
  },
  examples: { bad: wordCount({ description: '""' }), good: wordCount() },
  cwe: 1059,
  precision: "very-high",
  check: ({ toolset }) => [
    ...oncePerPlace(toolset.tools.filter(isBlank).map(reportBlank)),
    ...toolset.skipped.filter(({ cause }) => cause === "no-description").map((tool) => reportDefect(tool, tool.id)),
  ],
}

const isBlank = ({ description }: Tool): boolean => description.known && !description.text?.trim()

function reportBlank({ id, description }: Tool): Report {
  return {
    span: description.span,
    message: `The tool \`${id}\` has no description, so the model has only its name to go by.`,
    advice: "Give `description` a string that says what the tool does and when to use it.",
    identity: ["blank"],
    tools: [id],
  }
}
