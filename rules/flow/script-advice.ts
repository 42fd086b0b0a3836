import type { Hazard, ScriptLanguage } from "../../src/facts/tool.js"

// The fix for a flaw inside a script, in the script's own language. Where there is no row, the general advice holds.

type Remedies = { readonly [Kind in Hazard["kind"]]?: (hazard: Extract<Hazard, { kind: Kind }>) => string | undefined }

const shellPattern = (pattern: string): string =>
  `In the script, refuse every value that does not match a pattern: \`[[ $value =~ ${pattern} ]] || exit 1\`.`
const SHELL_NAME = shellPattern("^[[:alnum:]_][[:alnum:]_.-]*$")
const SHELL_WORD = shellPattern("^[[:alnum:]_]+$")

const SHELL: Remedies = {
  "shell-text": ({ via }) =>
    via === "eval" ? 'In the script, keep the words in an array and run `"${words[@]}"`, with no `eval`.' : SHELL_NAME,
  program: () => "In the script, pick the command with a `case` whose branches name it.",
  "command-syntax": () => SHELL_NAME,
  subscript: () => SHELL_WORD,
  option: ({ position }) =>
    position === "name"
      ? undefined
      : 'In the script, put the variable in double quotes, and refuse a leading dash: `case "$value" in -*) exit 1 ;; esac`.',
  path: () =>
    'In the script, take `file=$(realpath -m -- "$root/$value")`, and go on only if `[[ $file == "$root"/* ]]`.',
  host: ({ whole, form }) =>
    whole && !form
      ? 'In the script, refuse other hosts: `case "$value" in https://docs.example.com/*) ;; *) exit 1 ;; esac`.'
      : SHELL_WORD,
  "url-path": () => SHELL_NAME,
  "sql-text": () => SHELL_WORD,
  code: ({ whole }) => (whole ? undefined : SHELL_WORD),
}

const pythonPattern = (pattern: string): string =>
  `In the script, refuse every value for which \`re.fullmatch(r"${pattern}", value)\` finds no match.`
const PYTHON_NAME = pythonPattern("\\w[\\w.-]*")

const PYTHON: Remedies = {
  "shell-text": ({ via, compound }) => {
    if (via) return PYTHON_NAME
    return compound
      ? "In the script, pass the value through `shlex.quote`, and put no quotes around the result."
      : "In the script, give `subprocess.run` a list of words, and no `shell=True`."
  },
  "command-syntax": () => PYTHON_NAME,
  option: ({ position, separator }) =>
    position === "name" || (separator && position !== "words")
      ? undefined
      : 'In the script, pass the value as one word, and refuse it if `value.startswith("-")`.',
  path: () =>
    "In the script, take `path = (root / value).resolve()`, and go on with it only if `path.is_relative_to(root)`.",
  host: ({ whole, form }) =>
    whole && !form
      ? "In the script, refuse the address unless `urlparse(value).hostname` is in a list of the hosts that you trust."
      : pythonPattern("\\w+"),
  "url-path": () => PYTHON_NAME,
}

const REMEDIES: Partial<Record<ScriptLanguage, Remedies>> = { shell: SHELL, python: PYTHON }

export function remedyIn(language: ScriptLanguage | undefined, hazard: Hazard): string | undefined {
  const remedy = language && (REMEDIES[language]?.[hazard.kind] as ((each: Hazard) => string | undefined) | undefined)
  return remedy?.(hazard)
}
