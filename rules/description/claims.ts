const READ_ONLY = /\bread[- ]?only\b/gi
/** "if the file is marked read-only", "not read-only", "makes it read-only": about something else, or no promise. */
const BEFORE_MENTION =
  /\b(?:not|isn't|no longer|if|unless|when|whether|except|mark\w*|makes?|made|sets?|toggles?|switch\w*|turns?|mounts?|enables?|disables?|clears?|removes?|skips?|fails?|even|including)\b[^.;:\n]*$|\bor $/i
const AFTER_MENTION =
  /^[\s`'"]*(?:(?:files?|folders?|director(?:y|ies)|flags?|bits?|attributes?|fields?|propert(?:y|ies)|copy|copies|links?|snapshots?|users?|roles?|tokens?|volumes?|mounts?|replicas?|parameter|option)\b(?! (?:view|read|list|search|brows|inspect|look))|[=]|\/|or\b)/i

const CHANGE = String.raw`(?:modif(?:y|ies)|changes?|writes?|alters?|mutates?|edits?|deletes?|touch(?:es)?)`
const PROMISES = [
  new RegExp(
    String.raw`\b(?:does not|doesn't|never|will not|won't|cannot) ${CHANGE}(?:,? (?:or )?${CHANGE})*(?: to)?(?: (?:anything|any (?:files?|data|state)|files|data|state|disk|the (?:disk|file ?system|repo(?:sitory)?|database|project)))?(?= *(?:[.;,)\n]|$))`,
    "i",
  ),
  new RegExp(String.raw`\b${CHANGE} nothing\b(?! (?:else|but|except|outside))`, "i"),
  /\b(?:no|without(?: any)?) side[- ]effects\b|\bside[- ]effect[- ]free\b|\bmakes no changes\b(?! to)/i,
  /\b(?:nothing is|no (?:files?|data) (?:is|are)) (?:ever )?(?:modified|changed|written|deleted)(?= *(?:[.;,)]|$))/i,
  /\b(?:performs |makes |does )?no writes(?= *(?:[.;,)]|$))/i,
  /\bwithout (?:modifying|changing|writing) (?:anything|any files?|it|them)\b(?! else)|\bonly reads\b/i,
  /(?<![非不为设成])(?:只读|唯讀|只讀)(?![文属屬取])|不会(?:修改|更改|写入)(?:任何|数据|文件)|読み取り専用(?!ファイル|属性|に)/,
]

/** A promise that holds for one mode or action only. */
const CONDITION =
  /\b(?:dry[- _]?run|by default|unless|(?<!\b(?:check|tell|see|report|say|show)s? )(?:if|when)|until|(?<!only )preview)\b|--\w|默认/i
const ONE_MODE = String.raw`(?:(?!(?:the|this|that|these|its|an?|all|any|each|every|both|only|read-?only)\b)[\w"'\x60-]+ (?:mode|action|operation|subcommand|environment|profile)s?|prod(?:uction)?|live)\b`
/** "Live mode is read-only" and "read-only in production" say nothing of the other modes. */
const BEFORE_MODE = new RegExp(
  String.raw`(?:^|[(,:] ?|\b(?:the|in|for|on) )${ONE_MODE}[,:]? (?:(?:it )?(?:is|are) )?(?:always |strictly )?$`,
  "i",
)
const AFTER_MODE = new RegExp(String.raw`^(?: access)? (?:in|on|for) (?:the )?${ONE_MODE}(?! \w)`, "i")
/** A description that also owns up to changes misleads nobody. */
const ADMISSION =
  /(?:^|[.;:,\n-] *|\b(?:and|or|also|then|can|may) )(?:writ|delet|remov|creat|updat|sav|modifi|modify|append|overwrit|insert|stor|download|install|cach|log)(?:e|es|s)?\b(?! *(?:$|\.)| (?:nothing|no|are|is|operations?|statements?|access)\b|(?<=logs|caches)(?:,| and| or))/i
const NEGATION =
  /\b(?:(?<!if )not|never|no|without|cannot|won't|doesn't|reject\w*|block\w*|refus\w*|forbid\w*|denied)\b/i

const sentencesOf = (text: string): string[] => text.split(/(?<=[.;!?])\s+|[\n。；]/)

function claimIn(sentence: string): string | undefined {
  if (CONDITION.test(sentence)) return undefined
  for (const { 0: words, index } of sentence.matchAll(READ_ONLY)) {
    const before = sentence.slice(Math.max(0, index - 80), index)
    const after = sentence.slice(index + words.length)
    const isOfOneMode = BEFORE_MODE.test(before.trimStart()) || AFTER_MODE.test(after)
    if (!BEFORE_MENTION.test(before) && !AFTER_MENTION.test(after) && !isOfOneMode) return words
  }
  return PROMISES.map((pattern) => pattern.exec(sentence)?.[0]).find((words) => words !== undefined)
}

/** The words with which a description promises that its tool changes nothing. */
export function readOnlyClaim(description: string): string | undefined {
  const sentences = sentencesOf(description)
  const claim = sentences.map(claimIn).find((words) => words !== undefined)
  const admits = (sentence: string): boolean => ADMISSION.test(sentence) && !NEGATION.test(sentence)
  return claim && !sentences.some(admits) ? claim : undefined
}
