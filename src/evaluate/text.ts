import type { Note, Span } from "../facts/source.js"
import type { Sink } from "../facts/tool.js"
import type { CharSet } from "./charset.js"

/** A test or a clean-up that the code applied. Kept so that a message can say why it is not enough. */
export interface Check {
  readonly kind: "prefix" | "suffix" | "substring" | "pattern" | "part-allow-list" | "replace" | "json" | "exists"
  readonly span: Span
  /** The text or regex source tested for. For a prefix that is not constant, `*` stands for the unknown parts. */
  readonly operand?: string
  /** Whether the code goes on when the test matched (an allow test) or when it did not (a deny test). */
  readonly matched: boolean
  /**
   * What was tested, when it was not the value itself: its first word, its resolved path, its URL's `hostname`. A
   * replacement is on a `checked-path` where it undoes a test.
   */
  readonly on?: "first-word" | "resolved-path" | "checked-path" | "hostname" | "part"
}

/** What a piece of model text can still be. An absent field means that nothing limits it. */
export interface Limits {
  /** Without it the value can be any JSON, such as `{"raw": …}`. */
  readonly type?: "string" | "number" | "boolean" | "array" | "object"
  /** It equals one of these constants. */
  readonly oneOf?: readonly string[]
  /** It equals something that the model does not control, such as an entry of a folder listing. */
  readonly chosen?: boolean
  /** The characters that it can hold, and those that it can start with. */
  readonly alphabet?: CharSet
  readonly first?: CharSet
  /** Characters that occur only behind a backslash, or only doubled. */
  readonly backslashed?: CharSet
  readonly doubled?: CharSet
  /** Every `'` is written `'\''` or `'"'"'`, which is safe between a shell's single quotes. */
  readonly singleQuotesEscaped?: boolean
  /** Quoted whole by a library: one word where it stands bare in a shell, and unsafe between quotes. */
  readonly shellWord?: boolean
  /** It has no line break once it is trimmed. */
  readonly breaksOnlyAtEdges?: boolean
  /** It has no `..` segment. */
  readonly noParentSegment?: boolean
  /** As a path, it was shown to stay inside a folder that the model does not pick. */
  readonly contained?: boolean
  /** As a URL, its host is not the model's to pick. `hosts` lists them where they are constants. */
  readonly fixedHost?: boolean
  readonly hosts?: readonly string[]
  /** Its host was tested as `new URL` reads it, but this is the raw text, which another parser may read differently. */
  readonly hostAsParsed?: boolean
  /** Cleared for these sinks by a sanitizer. */
  readonly safeFor?: readonly Sink[]
  readonly checks?: readonly Check[]
  /** Only in a replay: it is exactly this text. */
  readonly sample?: string
}

export interface LiteralPart {
  readonly kind: "literal"
  readonly text: string
}

/** Text that is neither constant nor the model's: an environment variable, a file's content. */
export interface OpaquePart {
  readonly kind: "opaque"
  /** What it came from, if an API: `process.cwd()`, `process.env.SHELL`. */
  readonly api?: string
  /** The evaluator's own value, for a script that is given this text. */
  readonly value?: unknown
}

/**
 * Text that the model controls. `path.join(a, b)` is `a`, `/`, `b`. The result of `path.resolve` is one such part that
 * starts with `/`, and where a folder came before the model's text, `base` sketches the whole: `process.cwd()/notes/*`.
 */
export interface ModelPart {
  readonly kind: "model"
  /** `name`, `config.memory` or `files[]`. */
  readonly argument: string
  readonly limits: Limits
  /** The limits that would hold if the declared schema were enforced too. */
  readonly declared: Limits
  readonly base?: string
  /** It is only a piece of what the model sent. Each cut that made it is named after a slash: `/basename`. */
  readonly piece?: string
  /** The evaluator's own value, for a script that is given this text. */
  readonly value?: unknown
  /** From the read of the argument up to here, without the call that is being observed. */
  trace(): Note[]
}

export type Part = LiteralPart | OpaquePart | ModelPart

/** One shape that a string can have. Neighbouring literals are merged, and none is empty. */
export type Text = readonly Part[]
