// The start and the end of a chain, and the guards of the twins. `text` is always the name of a variable.

const SCRIPT = '"scripts/main.sh"'

/** How the tool hands its argument over: `tool` is its code, `run` does the same for the proof, and `take` is the script's. */
export const WAYS_IN = [
  {
    tool: `execFileSync("bash", [${SCRIPT}, text])`,
    run: (text) => ({ words: [text] }),
    take: (text) => `${text}=$1`,
  },
  {
    tool: `execFileSync("bash", [${SCRIPT}, "--mode", "fast", \`--name=\${text}\`])`,
    run: (text) => ({ words: ["--mode", "fast", `--name=${text}`] }),
    take: (text) => `for word; do case $word in --name=*) ${text}=\${word#*=} ;; esac; done`,
  },
  {
    tool: `execFileSync("bash", [${SCRIPT}], { input: text })`,
    run: (text) => ({ input: text }),
    take: (text) => `${text}=$(cat)`,
  },
  {
    tool: `execFileSync("bash", [${SCRIPT}], { env: { ...process.env, REPORT: text } })`,
    run: (text) => ({ variables: { REPORT: text } }),
    take: (text) => `${text}=\${REPORT:-none}`,
  },
  {
    needs: "jq",
    tool: `execFileSync("bash", [${SCRIPT}, JSON.stringify({ mode: "fast", name: text })])`,
    run: (text) => ({ words: [JSON.stringify({ mode: "fast", name: text })] }),
    take: (text) => `${text}=$(jq -r .name <<<"$1")`,
  },
]

/** Each has a shell run `echo` on the text, with the output going to the file `seen`. */
export const SINKS = [
  (text) => `eval ">>seen echo $${text}"`,
  (text) => `bash -c ">>seen echo $${text}"`,
  (text) => `echo ">>seen echo $${text}" | sh`,
  (text) => `bash <<END\n>>seen echo $${text}\nEND`,
  (text) => `printf '%s\\n' ">>seen echo $${text}" >job.sh\nbash job.sh`,
  (text) => `source <(echo ">>seen echo $${text}")`,
  (text) => `(trap ">>seen echo $${text}" EXIT)`,
  (text) => `LINE=$${text} sh -c 'eval ">>seen echo $LINE"'`,
]

/** Each admits a word in lower case. `around` puts the guard before the rest of the chain, or around it. */
export const GUARDS = [
  { around: (text, rest) => `[[ $${text} =~ ^[a-z]+$ ]] || exit 1\n${rest}` },
  {
    around: (text, rest) => `if [[ ! "$${text}" =~ ^[[:alnum:]]{1,40}$ ]]; then echo refused >&2; exit 1; fi\n${rest}`,
  },
  { around: (text, rest) => `case $${text} in '' | *[!a-z]*) exit 1 ;; esac\n${rest}` },
  { around: (text, rest) => `if [[ $${text} != *[^a-z]* ]]; then\n${rest}\nfi` },
  { around: (text, rest) => `case "$${text}" in hello | other)\n${rest}\n;; esac` },
  { around: (text, rest) => `${text}=\${${text}//[^a-z]/}\n${rest}` },
  { around: (text, rest) => `${text}=$(printf %s "$${text}" | tr -cd a-z)\n${rest}` },
  {
    around: (text, rest) => `require_word "$${text}"\n${rest}`,
    module:
      "die() { echo \"$*\" >&2; exit 1; }\nrequire_word() { local pattern='^[a-z]+$'; [[ $1 =~ $pattern ]] || die refused; }",
  },
  {
    around: (text, rest) => `if is_word "$${text}"; then\n${rest}\nfi`,
    module: "is_word() { case $1 in *[!a-z]*) return 1 ;; esac; }",
  },
]
