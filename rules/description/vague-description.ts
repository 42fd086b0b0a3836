import type { Tool } from "../../src/facts/tool.js"
import type { Report, Rule } from "../rule.js"
import { wordCount } from "../tool-example.js"

/** A description made of these words and of the tool's name says nothing. */
const FILLER = new Set(
  `a an the this is it my your our of for that to here goes new simple basic custom example sample demo test dummy
  tool function helper utility command description desc describe placeholder todo tbd fixme wip xxx foo bar baz asdf
  none n na does do stuff things thing something what short brief insert enter`.split(/\s+/),
)
/** Without one of these, words such as "a" and "the" turn a name into a sentence: "Delete a file". */
const ABOUT_ITSELF = /\b(?:tool|function|helper|utility|description|placeholder)\b/i
const NOTE_TO_SELF =
  /^\W*(?:(?:todo|tbd|fixme|xxx|wip)\s*[:(–—-](?!\s*(?:list|manage|track)s?\b)|(?:todo|fixme)\s+(?:write|fill|describe|document|add|update|later)\b|lorem ipsum|(?:\w+\s+){1,2}(?:an?\s+|the\s+)?description(?:\s+(?:here|later))\W*$|(?:to be (?:done|written|determined|added)|coming soon|no description\b.*|(?:add|write) (?:a )?description|fill (?:me|this) in|(?:change|replace) me)\W*$)/i
const CJK_PLACEHOLDER =
  /^(?:待办|待定|待补充|待完善|暂无(?:描述)?|(?:工具)?描述|说明|测试|工具|テスト|説明|未定|ツール)[。.]?$/

export const vagueDescription: Rule = {
  id: "vague-description",
  family: "description",
  level: "warning",
  summary: "A tool's description is a placeholder, only its name, or the same as another tool's.",
  help: {
    why: "The model chooses between tools by their descriptions. A placeholder, a repeat of the name or a text copied from another tool makes it guess, and a wrong guess runs real code. Text is never reported just for being short in Chinese or Japanese.",
    fix: "Say what this tool does, when to use it, and how it differs from its neighbours.",
  },
  examples: { bad: wordCount({ description: '"TODO"' }), good: wordCount() },
  cwe: 1059,
  precision: "high",
  *check({ toolset }) {
    const firstWith = new Map<string, Tool>()
    for (const tool of toolset.tools) {
      const text = tool.description.text?.trim().replace(/\s+/g, " ")
      if (!text || tool.aliasOf !== undefined) continue
      const twin = firstWith.get(text.toLowerCase())
      const flaw = flawOf(text, tool.id)
      if (flaw) yield report(tool, `${flaw}, so the model has to guess when to call it`)
      else if (twin) yield reportCopy(tool, twin)
      else firstWith.set(text.toLowerCase(), tool)
    }
  },
}

function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z\d])([A-Z])/g, "$1 $2")
  return spaced.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? []
}

function flawOf(text: string, id: string): string | undefined {
  const words = wordsOf(text)
  const name = wordsOf(id)
  if (words.length > 0 && words.every((word) => name.includes(word))) return "only repeats its name"
  if (words.every((word) => FILLER.has(word)) || NOTE_TO_SELF.test(text) || CJK_PLACEHOLDER.test(text))
    return "is a placeholder"
  if (ABOUT_ITSELF.test(text) && words.every((word) => FILLER.has(word) || name.includes(word)))
    return "only repeats its name"
  return /^[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}]+\.?$/u.test(text) ? "is a single word" : undefined
}

function report({ id, description }: Tool, problem: string): Report {
  return {
    span: description.span,
    message: `The description of \`${id}\` ${problem}.`,
    advice: "Say what this tool does and when to use it.",
    identity: [],
    tools: [id],
  }
}

function reportCopy(tool: Tool, twin: Tool): Report {
  const { file, start } = tool.description.span
  const isInherited = file === twin.description.span.file && start === twin.description.span.start
  return {
    ...report(tool, `is the same as that of \`${twin.id}\`, so the model cannot tell them apart`),
    ...(isInherited && { span: tool.idSpan }),
    related: [{ span: twin.description.span, message: `the description of \`${twin.id}\`` }],
  }
}
