#!/usr/bin/env bash
# Turns the LINT_* variables, which are the inputs of action.yml, into flags, and lints the working directory.
set -euo pipefail

cli="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/dist/cli.js"
baseline="${LINT_BASELINE:-.opencode-lint-baseline.json}"

# The base that GitHub reports for a pull request can lag behind the target branch, whose config may be stricter by now.
target="refs/remotes/origin/${LINT_TARGET_BRANCH:-}"
if [[ -n "${LINT_TARGET_BRANCH:-}" ]] && git show-ref --verify --quiet "$target"; then
  LINT_BASE="$(git show-ref --verify --hash "$target")"
fi

settings=()
[[ -z "${LINT_CONFIG:-}" ]] || settings+=("--config=$LINT_CONFIG")
[[ -z "${LINT_BASE:-}" && ! -f "$baseline" ]] || settings+=("--baseline=$baseline")

flags=("--format=${LINT_FORMAT:-text}" "--fail-on=${LINT_FAIL_ON:-error}")
[[ -z "${LINT_BASE:-}" ]] || flags+=("--base=$LINT_BASE")
[[ -z "${LINT_SARIF_FILE:-}" ]] || flags+=("--sarif=$LINT_SARIF_FILE")
case "${LINT_INLINE_CONFIG:-true}" in
  true) ;;
  false) flags+=(--no-inline-config) ;;
  *)
    echo "error: inline-config must be true or false." >&2
    exit 2
    ;;
esac

paths=()
while IFS= read -r path; do
  [[ -z "$path" ]] || paths+=("$path")
done <<<"${LINT_PATHS:-.}"

# The review informs and decides nothing, so its failure is noted and the gate still runs.
if [[ -n "${GITHUB_STEP_SUMMARY:-}" && -n "${LINT_BASE:-}" && "${LINT_SUMMARY:-true}" != false ]]; then
  {
    node "$cli" review --format=markdown "${settings[@]}" -- "$LINT_BASE" "${paths[@]}" ||
      echo "opencode-lint could not review this change. The log has the cause."
  } >>"$GITHUB_STEP_SUMMARY"
fi

# Bash before 4.4 takes an empty array for an unset variable.
node "$cli" "${flags[@]}" ${settings[@]+"${settings[@]}"} -- "${paths[@]}"
