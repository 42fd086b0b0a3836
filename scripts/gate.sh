#!/usr/bin/env bash
# Lints the repository in the working directory under the config and the baseline of the commit LINT_BASE, so that a
# change cannot relax its own gate. The LINT_* variables are the inputs of action.yml.
set -euo pipefail

cli="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/dist/cli.js"
base="${LINT_BASE:-}"
config="${LINT_CONFIG:-}"
baseline="${LINT_BASELINE:-.opencode-lint-baseline.json}"

fail() {
  echo "error: $1" >&2
  exit 2
}

# Copies a file of the base commit into $copies, if it is there.
take_from_base() {
  git cat-file -e "$base:./$1" 2>/dev/null || return 1
  git cat-file blob "$base:./$1" >"$copies/${1##*/}" || fail "Cannot read the base commit."
}

has_config_key() {
  node -e 'process.exit(JSON.parse(fs.readFileSync(0, "utf8").trim())["opencode-lint"] ? 0 : 1)' <"$1" 2>/dev/null
}

# The places are those that the linter searches, in its order.
base_config_name() {
  if take_from_base package.json && has_config_key "$copies/package.json"; then
    echo package.json
    return
  fi
  for place in {.,.config/}opencode-lintrc{,.json,.jsonc,.yaml,.yml}; do
    if take_from_base "$place"; then
      echo "$place"
      return
    fi
  done
}

use_base() {
  base="$(git rev-parse --quiet --verify --end-of-options "$base^{commit}")" ||
    fail "The base commit is not in this checkout. Fetch the history first (fetch-depth: 0)."
  copies="$(mktemp -d)"
  trap 'rm -rf "$copies"' EXIT

  [[ -n "$config" ]] || config="$(base_config_name)"
  if [[ -n "$config" ]]; then
    take_from_base "$config" || fail "The base commit has no such config. Merge the config before you name it."
  else
    config=defaults.json
    echo '{}' >"$copies/$config"
  fi
  take_from_base "$baseline" || echo '{ "version": 1, "findings": [] }' >"$copies/${baseline##*/}"
  flags+=("--config=$copies/${config##*/}" "--baseline=$copies/${baseline##*/}")
}

# The search for projects skips what .gitignore lists, and a change can edit that file too.
add_ignored_projects() {
  while IFS= read -r -d '' file; do
    paths+=("$file")
  done < <(git -c core.fsmonitor= ls-files -z --cached --ignored --exclude-standard -- \
    ':(glob)**/.opencode/**' ':(glob)**/opencode.json' ':(glob)**/opencode.jsonc')
}

flags=("--format=${LINT_FORMAT:-text}" "--fail-on=${LINT_FAIL_ON:-error}")
[[ -z "${LINT_SARIF_FILE:-}" ]] || flags+=("--sarif=$LINT_SARIF_FILE")
case "${LINT_INLINE_CONFIG:-true}" in
  true) ;;
  false) flags+=(--no-inline-config) ;;
  *) fail "inline-config must be true or false." ;;
esac

paths=()
while IFS= read -r path; do
  [[ -z "$path" ]] || paths+=("$path")
done <<<"${LINT_PATHS:-.}"

if [[ -n "$base" ]]; then
  use_base
  [[ "${paths[*]}" != . ]] || add_ignored_projects
else
  [[ -z "$config" ]] || flags+=("--config=$config")
  [[ ! -f "$baseline" ]] || flags+=("--baseline=$baseline")
fi

node "$cli" "${flags[@]}" -- "${paths[@]}"
