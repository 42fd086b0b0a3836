import { createHash } from "node:crypto"
import type { Note, Span } from "../facts/source.js"
import type { Tool } from "../facts/tool.js"
import { type Fix, inOrder } from "../fixes/fix.js"
import { compare } from "../util/compare.js"
import { remember } from "../util/remember.js"
import { holdsOpenCodeFiles } from "../workspace/discovery.js"
import { isInside, relativePath } from "../workspace/paths.js"
import { listHandoffs } from "./handoffs.js"
import { holdsSecret, maskAll } from "./mask.js"
import type { Offer } from "./offers.js"
import type { Finding, FindingFix, Location, ProjectSummary, Step, ToolSummary } from "./result.js"
import type { Hit } from "./run-rules.js"
import { summariseUpgrade } from "./upgrade.js"
import { adviceAgainst } from "./wording.js"
import type { Analysis } from "./workspace.js"

const EXCERPT_LINES = 3
const EXCERPT_WIDTH = 160
const CONTEXT_WIDTH = 40
/** A line is masked before it is cut, with this much around it: half a secret would not be known for one. */
const MASK_MARGIN = 4000

/** Turns one project's facts and hits into the plain data of a result. */
export class Presenter {
  private readonly root: string
  private readonly owners: readonly string[]
  private readonly maskedTexts = new Map<string, string>()
  private readonly maskedStretches = new Map<string, string>()

  constructor(
    private readonly analysis: Analysis,
    cwd: string,
  ) {
    this.root = relativePath(cwd, analysis.layout.root)
    this.owners = analysis.layout.folders.filter(holdsOpenCodeFiles)
  }

  summary(): ProjectSummary {
    const { versions, reason } = this.analysis
    const tools = new Map<string, ToolSummary>()
    for (const { toolset, opencode } of versions) {
      for (const tool of toolset.tools) {
        const key = `${tool.id}\0${tool.file}`
        tools.set(key, this.tool(tool, [...(tools.get(key)?.opencode ?? []), opencode.major]))
      }
    }
    const upgrade = summariseUpgrade(this.analysis)
    return this.masked({
      root: this.root,
      opencode: versions.map(({ opencode }) => opencode.major),
      ...(reason && { opencodeReason: reason }),
      tools: [...tools].sort(([a], [b]) => compare(a, b)).map(([, tool]) => tool),
      ...(upgrade && { upgrade }),
    })
  }

  finding(hit: Hit, offer?: Offer): Omit<Finding, "cause"> {
    const { report } = hit
    const location = this.analysis.locator.locate(report.span)
    const advice = offer?.harm ? adviceAgainst(offer.harm, hit, this.analysis) : report.advice
    const excerpt = this.excerpt(report.span, location)
    const fix = offer?.fix && this.fix(offer.fix)
    const anchorFile = report.anchor && this.analysis.locator.locate(report.anchor).file
    const example = report.findExample?.()
    const masked = this.masked({
      rule: hit.rule.id,
      severity: hit.severity,
      message: `${asSentence(report.message)} ${advice}`.trim(),
      advice,
      ...location,
      project: this.root,
      opencode: hit.opencode,
      tools: report.tools ?? [],
      ...(report.sink && { sink: report.sink }),
      fingerprint: this.fingerprint(hit),
      ...(anchorFile !== undefined && anchorFile !== location.file && { anchorFile }),
      related: (report.related ?? []).map((note) => this.step(note)),
      ...(report.trace && { trace: report.trace.map((note) => this.step(note)) }),
      ...(excerpt && { excerpt }),
      ...(fix && { fix }),
    })
    return example && !holdsSecret(example, this.analysis.mask) ? { ...masked, example } : masked
  }

  /** Many findings share their advice and their steps, so each text is masked once. */
  private masked<Data>(data: Data): Data {
    return maskAll(data, (text) => remember(this.maskedTexts, text, () => this.analysis.mask(text)))
  }

  /** None where its text holds a secret: shown, it would leak, and masked, it would spoil the file. */
  private fix(fix: Fix): FindingFix | undefined {
    const { locator, mask } = this.analysis
    if (fix.edits.some(({ text }) => mask(text) !== text)) return undefined
    const edits = inOrder(fix.edits).map(({ span, text }) => ({ ...locator.locate(span), text }))
    return { description: fix.description, safe: fix.safe, edits }
  }

  private tool({ id, span, behaviour }: Tool, opencode: ToolSummary["opencode"]): ToolSummary {
    const { file, line } = this.analysis.locator.locate(span)
    const capabilities = [...new Set(behaviour.effects.map((effect) => effect.capability))].sort()
    return {
      id,
      file,
      line,
      capabilities,
      partial: behaviour.partial,
      handoffs: listHandoffs(this.analysis, behaviour),
      opencode,
    }
  }

  private step({ span, message }: Note): Step {
    return { ...this.analysis.locator.locate(span), message }
  }

  /** An inherited file counts from the project that holds it, so the hash is the same wherever the run starts. */
  private fingerprint({ rule, report }: Hit): string {
    const { file } = report.anchor ?? report.span
    const { layout } = this.analysis
    const owner = [...this.owners, ...layout.folders].find((folder) => isInside(folder, file)) ?? layout.global?.home
    const parts = [rule.id, relativePath(owner ?? layout.root, file), report.tools?.toSorted() ?? [], report.identity]
    return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32)
  }

  /** None for a finding about a whole file. */
  private excerpt({ file, end }: Span, { line, column, endLine }: Location): Finding["excerpt"] {
    const content = this.analysis.files.read(file)
    if (end === 0 || !("text" in content)) return undefined
    const starts = this.analysis.locator.linesOf(file)
    const skipped = column > EXCERPT_WIDTH - CONTEXT_WIDTH ? column - CONTEXT_WIDTH : 0
    const count = skipped > 0 ? 1 : Math.min(EXCERPT_LINES, endLine - line + 1)
    const lines = starts
      .slice(line - 1, line - 1 + count)
      .map((start) => this.maskedLine(file, content.text, start, skipped))
    return { column: skipped + 1, lines }
  }

  /** One excerpt's width of a line, after `skipped` characters. Neighbours on a long line share one masked stretch. */
  private maskedLine(file: string, text: string, lineStart: number, skipped: number): string {
    const block = skipped - (skipped % MASK_MARGIN)
    const from = Math.max(0, block - MASK_MARGIN)
    const masked = remember(this.maskedStretches, `${lineStart}:${block}:${file}`, () => {
      const [stretch = ""] = text.slice(lineStart + from, lineStart + block + 2 * MASK_MARGIN).split(/[\r\n]/, 1)
      return this.analysis.mask(stretch)
    })
    return masked.slice(skipped - from, skipped - from + EXCERPT_WIDTH)
  }
}

const asSentence = (text: string): string => (/[.!?]$/.test(text) ? text : `${text}.`)
