import { DIRECTIVE, type SuppressionFault } from "../../src/facts/suppression.js"
import type { Example, Report, Rule } from "../rule.js"

const FORM = `\`${DIRECTIVE} <rule> -- <reason>\``

const config = (comment: string): Example => ({
  "opencode.jsonc": `{
  "permission": {
    // ${comment}
    "Deploy": "ask"
  }
}
`,
})

export const invalidSuppression: Rule = {
  id: "invalid-suppression",
  family: "meta",
  level: "warning",
  summary: "A suppression comment gives no reason, names no known rule, or has nothing to suppress.",
  help: {
    why: [
      "A suppression is a decision that a reviewer must be able to check, so one without a reason hides nothing. Nor does one that names an unknown rule, or `policy-violation`, which only the team's config can waive.",
      "A comment with nothing left to suppress would hide the next real flaw on its line.",
    ].join("\n\n"),
    fix: `Write ${FORM} in a comment on the line above the finding, or remove the comment.`,
  },
  examples: {
    bad: config(`${DIRECTIVE} unknown-permission`),
    good: config(`${DIRECTIVE} unknown-permission -- the company's global plugin adds it`),
  },
  cwe: 1116,
  precision: "very-high",
  check: (_project, { suppressionFaults = [] }) => suppressionFaults.map(reportFault),
}

export function reportFault(fault: SuppressionFault): Report {
  return { span: fault.span, identity: "rule" in fault ? [fault.kind, fault.rule] : [fault.kind], ...wordingOf(fault) }
}

function wordingOf(fault: SuppressionFault): Pick<Report, "message" | "advice"> {
  switch (fault.kind) {
    case "unknown-form":
      return { message: `\`${fault.written}\` is not a directive, so it hides nothing.`, advice: `Write ${FORM}.` }
    case "no-rule":
      return { message: "This suppression names no rule, so it hides nothing.", advice: `Write ${FORM}.` }
    case "no-reason":
      return {
        message: "This suppression gives no reason, so it hides nothing.",
        advice: "End it with ` -- ` and why the finding is acceptable.",
      }
    case "unknown-rule":
      return {
        message: `There is no rule \`${fault.rule}\`, so this suppression does not hide it.`,
        advice: fault.nearest ? `Write \`${fault.nearest}\`.` : "Use an id that `opencode-lint explain` lists.",
      }
    case "forbidden":
      return {
        message: `\`${fault.rule}\` cannot be suppressed by a comment.`,
        advice: "Remove the comment, and mend what is reported.",
      }
    case "unused":
      return {
        message: `The next line has no \`${fault.rule}\` finding to suppress.`,
        advice: "Remove the suppression.",
      }
  }
}
