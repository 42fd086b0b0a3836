/**
 * Command lines with the texts that the shell's rules are matched against: on 1.x, and on 2.x where that differs.
 * The conformance suite really runs them, so none does more than print or write the scratch file `f`.
 */
type Sample = readonly [line: string, v1: readonly string[], v2?: readonly string[]]

const whole = (line: string): Sample => [line, [line]]

export const COMMAND_LINES: readonly Sample[] = [
  ...["echo a > f", "echo a 2>&1", "A=1 echo a", "'echo' a", "echo\ta", "env echo a", "/bin/echo a"].map(whole),
  ...["bash -c 'echo a'", "echo '$(pwd)'", "echo a \\\n b", "time echo a", "test -f x", "wc <<< a"].map(whole),
  ...["wc <<EOF\nx\nEOF", "wc <<'EOF'\n$(pwd)\nEOF"].map(whole),
  ["  echo   a  # note", ["echo   a"]],
  ["echo a; pwd", ["echo a", "pwd"]],
  ["echo a & pwd", ["echo a", "pwd"]],
  ["echo a\npwd", ["echo a", "pwd"]],
  ["echo a && pwd || true", ["echo a", "pwd", "true"]],
  ["echo 日本語 😀 | wc", ["echo 日本語 😀", "wc"]],
  ["! echo a", ["echo a"]],
  ['echo "x $(pwd)"', ['echo "x $(pwd)"', "pwd"]],
  ["echo `pwd`", ["echo `pwd`", "pwd"]],
  ["wc <(pwd)", ["wc <(pwd)", "pwd"]],
  ["echo ${A:-$(pwd)}", ["echo ${A:-$(pwd)}", "pwd"]],
  ["wc <<EOF\n$(pwd)\nEOF", ["wc <<EOF\n$(pwd)\nEOF", "pwd"]],
  ["A=$(pwd)", ["pwd"]],
  ["if true; then echo a; else pwd; fi", ["true", "echo a", "pwd"]],
  ["for i in 1; do echo $i; done", ["echo $i"]],
  ["case a in a) pwd;; esac", ["pwd"]],
  ["g() { pwd; }; g", ["pwd", "g"]],
  ["echo a > f && pwd", ["echo a > f", "pwd"]],
  ["pwd && echo a > f", ["pwd", "echo a"], ["pwd", "echo a > f"]],
  ["pwd | wc > f", ["pwd", "wc"], ["pwd", "wc > f"]],
  ["(pwd) > f", ["pwd"], ["pwd", "> f"]],
  ["{ pwd; } > f", ["pwd"], ["pwd", "> f"]],
  ["> f", [], ["> f"]],
  ["[ -f x ]", [], ["[ -f x ]"]],
  ["[[ -f x ]]", []],
  ["A=1", []],
  ["export A=1", []],
  ["cd .", []],
  ["cd $A", [], ["cd $A"]],
  ["# only a comment", []],
]
