opencode-lint:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the config and the baseline come from the target branch
    # Its tip, and not the merge base: the author picks that, and could pick an old, lax commit.
    LINT_BASE: refs/opencode-lint/target
    # Your own copy of opencode-lint, and a full commit hash in it.
    LINT_REPOSITORY: YOUR-CLONE-URL
    LINT_COMMIT: YOUR-COMMIT
  script:
    - git fetch --quiet --no-tags origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:$LINT_BASE"
    - linter="$(mktemp -d)"
    - git clone --quiet "$LINT_REPOSITORY" "$linter"
    - (cd "$linter" && git checkout --quiet "$LINT_COMMIT" && npm ci --include=dev --ignore-scripts && npm run build)
    - bash "$linter/scripts/gate.sh"
