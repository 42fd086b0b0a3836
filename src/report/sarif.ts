import { resolve } from "node:path"
import { pathToFileURL } from "node:url"
import type * as Sarif from "sarif"
import manifest from "../../package.json" with { type: "json" }
import { rules } from "../../rules/index.js"
import type { Level, Rule } from "../../rules/rule.js"
import type { Finding, FindingFix, LintResult, Location, Step } from "../engine/result.js"
import { groupsOf } from "../policy/groups.js"
import { isInside, relativePath } from "../workspace/paths.js"
import { printable, toJsonPieces } from "./escape.js"
import { exampleSuffix } from "./example.js"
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
const MAX_SHOWN_LOCATIONS = 100
/** The scores that GitHub calls high or critical, medium, and low. By default, only the first fail a pull request. */
const SCORES: Readonly<Record<Level, readonly [lowest: number, highest: number]>> = {
  error: [7, 10],
  warning: [4, 6.9],
  note: [0.1, 3.9],
}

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
            rules: rules.map((rule) => descriptorOf(rule, result.findings)),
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

function descriptorOf(rule: Rule, findings: readonly Finding[]): Sarif.ReportingDescriptor {
  const { id, summary, help, level, family, cwe, precision, securitySeverity } = rule
  const score = scoreOf(rule, findings)
  const isSecurity = securitySeverity !== undefined
  const full = `${summary} ${help.why.split("\n\n")[0] ?? ""}`
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: full.length > MAX_DESCRIPTION ? summary : full },
    help: { text: `${help.why}\n\n${help.fix}`, markdown: rulePage(rule) },
    helpUri: cweAddress(cwe),
    defaultConfiguration: { level },
    properties: {
      tags: [...(isSecurity ? ["security"] : []), family, `external/cwe/cwe-${String(cwe).padStart(3, "0")}`],
      precision,
      ...(score === undefined
        ? { "problem.severity": level === "note" ? "recommendation" : level }
        : { "security-severity": score.toFixed(1) }),
    },
  }
}

/**
 * GitHub ranks every result by its rule's score and then disregards the result's level, so the score has to follow the
 * level. No score fits results of several levels; with none, GitHub goes by the level of each.
 */
function scoreOf({ id, level: usual, securitySeverity }: Rule, findings: readonly Finding[]): number | undefined {
  const [level = usual, another] = new Set(findings.filter(({ rule }) => rule === id).map(({ severity }) => severity))
  if (securitySeverity === undefined || another) return undefined
  const [lowest, highest] = SCORES[level]
  return Math.min(Math.max(securitySeverity, lowest), highest)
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
    message: messageLinking(finding.message + suffix + exampleSuffix(finding), related),
    locations: [physical(finding)],
    partialFingerprints: { [FINGERPRINT_KEY]: finding.fingerprint },
    ...(related.length > 0 && {
      relatedLocations: related.slice(0, MAX_LOCATIONS).map((step, index) => ({ id: index + 1, ...explained(step) })),
    }),
    ...(trace?.length && {
      codeFlows: [{ threadFlows: [{ locations: trace.map((step) => ({ location: explained(step) })) }] }],
    }),
    ...(finding.example && { properties: { example: finding.example } }),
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
function messageOf(text: string, hasLinks = text.includes("](")): { text: string } {
  const plain = printable(text).replace(/[{}]/g, "$&$&")
  return { text: hasLinks ? plain.replace(/[\\[\]]/g, "\\$&") : plain }
}

/** GitHub shows a related location only where the message links to its id. */
function messageLinking(text: string, related: readonly Step[]): Sarif.Message {
  if (related.length === 0) return messageOf(text)
  const links = related
    .slice(0, MAX_SHOWN_LOCATIONS)
    .map(({ message }, index) => `[${messageOf(message, true).text}](${index + 1})`)
  return { text: `${messageOf(text, true).text} See: ${links.join("; ")}.` }
}
