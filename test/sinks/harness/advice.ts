import { rules } from "../../../rules/index.js"
import type { Probe } from "./probes.js"

/** Words of a printed advice, and the edit that a reader makes of them. What the advice quotes is used as it stands. */
type Remedy = readonly [words: RegExp, edit: (code: string, quoted: string, probe: Probe) => string]

const REFUSE = 'throw new Error("Refused");'

/** Puts statements right before the call. */
const guarded = (code: string, statements: string) => code.replace(/\breturn /, () => `${statements} return `)

const inCall = (code: string, pattern: RegExp, replacement: string) =>
  code.replace(/\breturn .*/s, (call) => call.replace(pattern, replacement))

const REMEDIES: readonly Remedy[] = [
  [/dash.*`(if \(.*\)) throw new Error\(…\)`/, (code, test) => guarded(code, `${test} ${REFUSE}`)],
  [/Put `(--[\w-]*)` before/, (code, separator) => inCall(code, /\.\.\.words|\bvalue\b/, `"${separator}", $&`)],
  [/match[\w ]* `(\/\^.*?\$\/)`/, (code, pattern) => guarded(code, `if (!${pattern}.test(value)) ${REFUSE}`)],
  [
    /Take `(path\.resolve\(root, value\))`, and refuse the result unless it starts with `root \+ path\.sep`/,
    (code, resolved) => guarded(code, `value = ${resolved}; if (!value.startsWith(root + path.sep)) ${REFUSE}`),
  ],
  [/`(path\.basename\(value\))` is enough/, (code, name) => guarded(code, `value = ${name};`)],
  [
    /unless its `hostname` is in a list(?:.*pass on the parsed URL's `(href)`)?/,
    (code, href) =>
      guarded(
        code,
        `const url = new URL(value); if (![HOST].includes(url.hostname)) ${REFUSE} ${href ? "value = url.href;" : ""}`,
      ),
  ],
  [
    /Check the server against a list of constants/,
    (code, _, { normal }) => guarded(code, `if (!["${normal}"].includes(value)) ${REFUSE}`),
  ],
  [
    /Start the address with a constant folder, and pass the value through `(\w+)`/,
    (code, encode) => inCall(code, /`\/\$\{value\}`|\bvalue\b/, `\`items/\${${encode}(value)}\``),
  ],
  [
    /Pass the value through `encodeURIComponent`.*?`(if \(.*?\)) throw/,
    (code, test) => guarded(code, `${test} ${REFUSE} value = encodeURIComponent(value);`),
  ],
  [/Open the connection with `(\{.*?\})`/, (code, options) => code.replace(/\{[^{}]*\}/, options)],
  [/Open the connection with `("file:.*?")`/, (code, name) => code.replace('"app.db"', name.replace("…", "app.db"))],
]

/** The other ways that the help pages give, for advice that matches. */
const ALTERNATIVES: readonly (readonly [advice: RegExp, words: string])[] = [
  [/^Put `--[\w-]*` before the value/, 'refuse a dash: `if (value.startsWith("-")) throw new Error(…)`'],
  [
    /^Put `--[\w-]*` before the words/,
    'refuse a dash: `if (words.some((word) => word.startsWith("-"))) throw new Error(…)`',
  ],
  [/`root \+ path\.sep`\.$/, "`path.basename(value)` is enough"],
]

/** The probe's code after each of the alternatives, and last after the advice itself. */
export function followed(advice: string, probe: Probe): string[] {
  const said = `${advice} ${rules.find(({ id }) => id === probe.rule)?.help.fix}`
  if (probe.mended) return probe.told?.split(" … ").every((words) => said.includes(words)) ? [probe.mended] : []
  const ways = (text: string) =>
    REMEDIES.flatMap(([words, edit]) => {
      const match = words.exec(text)
      return match ? [edit(probe.code, match[1], probe)] : []
    })
  const others = ALTERNATIVES.filter(([shape]) => shape.test(advice)).flatMap(([, words]) => ways(words))
  return ways(advice).length > 0 ? [...others, ...ways(advice)] : []
}
