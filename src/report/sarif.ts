import { resolve } from "node:path"
import { pathToFileURL } from "node:url"
import type * as Sarif from "sarif"
import manifest from "../../package.json" with { type: "json" }
import { rules } from "../../rules/index.js"
import type { Rule } from "../../rules/rule.js"
import type { Finding, FindingFix, LintResult, Location, Step } from "../engine/result.js"
import { groupsOf } from "../policy/groups.js"
import { isInside, relativePath } from "../workspace/paths.js"
import { printable, toJsonPieces } from "./escape.js"
import { repositoryOf } from "./repository.js"
import { cweAddress, rulePage } from "./rule-page.js"
import { versionsSuffix } from "./summary.js"

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
const FINGERPRINT_KEY = "opencodeLint/v1"
/** How far down a result is. */
const RESULT_DEPTH = 4
/** GitHub's limits. */
const MAX_DESCRIPTION = 1024
const MAX_LOCATIONS = 1000

type Artifacts = (file: string) => Sarif.ArtifactLocation

/** SARIF 2.1.0, in the form that GitHub code scanning takes. */
export function formatSarif(result: LintResult, { cwd }: { readonly cwd: string }): Iterable<string> {
  const repository = repositoryOf(result, cwd)
  const artifacts: Artifacts = (file) => artifactOf(resolve(cwd, file), repository)
  const notifications = result.failures.map(({ project, message }) => ({
    level: "error" as const,
    message: messageOf(`${project}: ${message}`),
  }))
  const log: Sarif.Log = {
    $schema: SCHEMA,
    version: "2.1.0",
    runs: [
      {
        tool: {
          driver: {
            name: manifest.name,
            fullName: `${manifest.name} ${manifest.version}`,
            version: manifest.version,
            semanticVersion: manifest.version,
            rules: rules.map(descriptorOf),
          },
        },
        invocations: [
          notifications.length > 0
            ? { executionSuccessful: false, toolExecutionNotifications: notifications }
            : { executionSuccessful: true },
        ],
        columnKind: "utf16CodeUnits",
        results: result.findings.map((finding) => resultOf(finding, versionsSuffix(finding, result), artifacts)),
      },
    ],
  }
  return toJsonPieces(log, RESULT_DEPTH)
}

function descriptorOf(rule: Rule): Sarif.ReportingDescriptor {
  const { id, summary, help, level, family, cwe, precision, securitySeverity } = rule
  const full = `${summary} ${help.why.split("\n\n")[0] ?? ""}`
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: full.length > MAX_DESCRIPTION ? summary : full },
    help: { text: `${help.why}\n\n${help.fix}`, markdown: rulePage(rule) },
    helpUri: cweAddress(cwe),
    defaultConfiguration: { level },
    properties: {
      tags: ["security", family, `external/cwe/cwe-${String(cwe).padStart(3, "0")}`],
      precision,
      "security-severity": securitySeverity.toFixed(1),
    },
  }
}

function resultOf(finding: Finding, suffix: string, artifacts: Artifacts): Sarif.Result {
  const { rule, severity, related, trace, fix } = finding
  const physical = (place: Location): Sarif.Location => ({
    physicalLocation: { artifactLocation: artifacts(place.file), region: regionOf(place) },
  })
  const explained = (step: Step): Sarif.Location => ({ ...physical(step), message: messageOf(step.message) })
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: severity,
    message: messageOf(finding.message + suffix),
    locations: [physical(finding)],
    partialFingerprints: { [FINGERPRINT_KEY]: finding.fingerprint },
    ...(related.length > 0 && {
      relatedLocations: related.slice(0, MAX_LOCATIONS).map((step, index) => ({ id: index + 1, ...explained(step) })),
    }),
    ...(trace?.length && {
      codeFlows: [{ threadFlows: [{ locations: trace.map((step) => ({ location: explained(step) })) }] }],
    }),
    ...(fix && { fixes: [fixOf(fix, artifacts)] }),
  }
}

function fixOf({ description, safe, edits }: FindingFix, artifacts: Artifacts): Sarif.Fix {
  return {
    description: messageOf(description),
    artifactChanges: groupsOf(edits, ({ file }) => file).map((inFile) => ({
      artifactLocation: artifacts(inFile[0].file),
      replacements: inFile.map((edit) => ({ deletedRegion: regionOf(edit), insertedContent: { text: edit.text } })),
    })),
    properties: { safe },
  }
}

function regionOf({ line, column, endLine, endColumn }: Location): Sarif.Region {
  return { startLine: line, startColumn: column, endLine, endColumn }
}

/** Only the user's own OpenCode config lies outside the repository. */
function artifactOf(file: string, repository: string): Sarif.ArtifactLocation {
  if (!isInside(repository, file)) return { uri: pathToFileURL(file).href }
  return { uri: relativePath(repository, file).split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" }
}

/** In a SARIF message, braces mark a placeholder and `[text](target)` is a link. */
function messageOf(text: string): Sarif.Message {
  const plain = printable(text).replace(/[{}]/g, "$&$&")
  return { text: plain.includes("](") ? plain.replace(/[\\[\]]/g, "\\$&") : plain }
}
