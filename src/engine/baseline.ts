import { dirname, resolve } from "node:path"
import { loadZod } from "../config/schema.js"
import { compare } from "../util/compare.js"
import { remember } from "../util/remember.js"
import { gitRootOf } from "../workspace/discovery.js"
import { DiskFiles } from "../workspace/disk.js"
import { UsageError } from "../workspace/errors.js"
import { isInside, relativePath } from "../workspace/paths.js"
import { writeAtomically } from "../workspace/write.js"
import type { Finding, StaleEntry } from "./result.js"

export const DEFAULT_BASELINE = ".opencode-lint-baseline.json"

const VERSION = 1
const CODE_WIDTH = 100
/** One limit holds for writing and for reading. It leaves room for about a million findings. */
const MAX_MIB = 256

/** Findings that share a file and a fingerprint. */
export interface Entry {
  readonly file: string
  readonly rule: string
  readonly tools?: readonly string[]
  /** The first line of each, for a reviewer, and to tell which of several alike is the new one. */
  readonly code?: readonly string[]
  readonly count: number
  readonly fingerprint: string
}

/** Where a baseline is. */
export interface BaselineSource {
  readonly file: string
  /** The folder that it must lie in. Absent where the user, not the checkout, has named it. */
  readonly confinedTo?: string
  /** That it is missing is no mistake. */
  readonly optional: boolean
}

/** Whether this run would have reported a rule's finding in a file, given by its absolute path. */
export type Coverage = (rule: string, file: string) => boolean

/** The findings that a team has accepted for now. */
export class Baseline {
  /** Undefined where there is no file yet. */
  private entries: readonly Entry[] | undefined
  /** What the entries' paths are relative to: the repository, so that a copy of the file elsewhere works too. */
  private readonly base: string

  constructor(
    private readonly source: BaselineSource,
    private readonly cwd: string,
    projectRoot: string,
  ) {
    const folder = dirname(source.file)
    this.base = gitRootOf(folder) ?? gitRootOf(cwd) ?? (isInside(folder, projectRoot) ? folder : cwd)
    this.entries = this.read()
  }

  get name(): string {
    return relativePath(this.cwd, this.source.file)
  }

  get exists(): boolean {
    return this.entries !== undefined
  }

  /** With absolute paths. */
  recorded(): Entry[] {
    return (this.entries ?? []).map((entry) => ({ ...entry, file: resolve(this.base, entry.file) }))
  }

  /** Records the findings. Entries about what this run did not look at are kept. */
  update(findings: readonly Finding[], covers: Coverage): void {
    const kept = (this.entries ?? []).filter(({ rule, file }) => !covers(rule, resolve(this.base, file)))
    const current = Array.from(this.group(findings), ([key, group]) => [key, this.entryOf(group)] as const)
    const entries = new Map([...kept.map((entry) => [keyOf(entry), entry] as const), ...current])
    this.entries = [...entries.values()].sort(
      (a, b) => compare(a.file, b.file) || compare(a.rule, b.rule) || compare(a.fingerprint, b.fingerprint),
    )
    const text = `${JSON.stringify({ version: VERSION, findings: this.entries }, undefined, 2)}\n`
    if (Buffer.byteLength(text) > MAX_MIB * 2 ** 20) {
      throw new UsageError(`Cannot write ${this.name}: it would be larger than the limit of ${MAX_MIB} MiB.`, [
        "Switch off the rules that report the most, or give parts of the repository a baseline of their own.",
      ])
    }
    const { file, confinedTo } = this.source
    writeAtomically(file, text, { name: this.name, confinedTo })
  }

  /** Which of the findings are recorded, and which entries match fewer findings than they count. */
  match(findings: readonly Finding[], covers: Coverage): { accepted: Finding[]; stale: StaleEntry[] } {
    const groups = this.group(findings)
    const accepted: Finding[] = []
    const stale: StaleEntry[] = []
    for (const entry of this.entries ?? []) {
      const isRecorded = (finding: Finding): number => Number(entry.code?.includes(codeOf(finding)) ?? false)
      const group = groups.get(keyOf(entry))?.sort((a, b) => isRecorded(b) - isRecorded(a)) ?? []
      const matched = group.splice(0, entry.count)
      accepted.push(...matched)
      const { rule, fingerprint } = entry
      const file = resolve(this.base, entry.file)
      const count = entry.count - matched.length
      if (count > 0 && covers(rule, file)) stale.push({ rule, file: relativePath(this.cwd, file), fingerprint, count })
    }
    return { accepted, stale }
  }

  private group(findings: readonly Finding[]): Map<string, Finding[]> {
    const groups = new Map<string, Finding[]>()
    for (const finding of findings) remember(groups, keyOf(this.entryOf([finding])), () => []).push(finding)
    return groups
  }

  private entryOf(group: readonly Finding[]): Entry {
    const [{ file, anchorFile = file, rule, tools, fingerprint }] = group as [Finding]
    const code = group.map(codeOf).filter(Boolean).sort()
    return {
      file: relativePath(this.base, resolve(this.cwd, anchorFile)),
      rule,
      ...(tools.length > 0 && { tools }),
      ...(code.length > 0 && { code }),
      count: group.length,
      fingerprint,
    }
  }

  private read(): Entry[] | undefined {
    const { file, confinedTo, optional } = this.source
    const options = confinedTo ? { root: confinedTo } : { root: this.cwd, trusted: [dirname(file)] }
    const content = new DiskFiles({ ...options, maxMiB: MAX_MIB }).read(file)
    if ("text" in content) return parseEntries(content.text, this.name)
    if (content.missing && optional) return undefined
    const advice = content.missing ? ["Create it with --update-baseline."] : []
    throw new UsageError(`Cannot use the baseline ${this.name}: ${content.problem}.`, advice)
  }
}

function keyOf({ file, fingerprint }: Entry): string {
  return `${file}\0${fingerprint}`
}

function codeOf({ excerpt }: Finding): string {
  return excerpt?.lines[0]?.trim().slice(0, CODE_WIDTH) ?? ""
}

function parseEntries(text: string, name: string): Entry[] {
  const damaged = (cause: string): UsageError =>
    new UsageError(`The baseline ${name} is damaged: ${cause}.`, [
      "If that is the right file, restore it from version control, or delete it and run with --update-baseline.",
    ])
  let data: { version?: unknown } | null
  try {
    data = JSON.parse(text) as typeof data
  } catch {
    throw damaged(/^<{7} /m.test(text) ? "it holds a merge conflict" : "it is not valid JSON")
  }
  if (typeof data?.version === "number" && data.version > VERSION) {
    throw new UsageError(`The baseline ${name} has version ${data.version}, which needs a newer opencode-lint.`)
  }
  const z = loadZod()
  const entry = z.object({
    file: z.string(),
    rule: z.string(),
    tools: z.array(z.string()).optional(),
    code: z.array(z.string()).optional(),
    count: z.int().min(1),
    fingerprint: z.string(),
  })
  const checked = z.object({ version: z.literal(VERSION), findings: z.array(entry) }).safeParse(data, { jitless: true })
  if (checked.success) return checked.data.findings
  throw damaged(`${z.core.toDotPath(checked.error.issues[0]?.path ?? []) || "its top level"} is missing or wrong`)
}
