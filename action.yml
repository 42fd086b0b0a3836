name: opencode-lint
description: Check OpenCode custom tools and permissions for security flaws, and annotate the pull request.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Folders or files to lint, one a line.
    default: .
  base:
    description: The commit to take the config and the baseline from. When empty, those of the checkout are used.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  config:
    description: The linter's config, relative to the repository. By default, the one at its root.
    default: ""
  baseline:
    description: The baseline, relative to the repository. It need not exist.
    default: .opencode-lint-baseline.json
  fail-on:
    description: "The lowest level that fails the job: error, warning, note or never."
    default: error
  inline-config:
    description: Set to false to ignore suppression comments, which a pull request can add.
    default: "true"
  sarif-file:
    description: Where to write a SARIF report too.
    default: ""
  summary:
    description: Set to false to leave out of the job summary what the change lets the agents do.
    default: "true"

runs:
  using: composite
  steps:
    # In the action's own folder, so that npm reads nothing from the checkout.
    - name: Build opencode-lint
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build
    - name: Lint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/gate.sh"
      env:
        LINT_PATHS: ${{ inputs.paths }}
        LINT_BASE: ${{ inputs.base }}
        LINT_TARGET_BRANCH: ${{ inputs.base == github.event.pull_request.base.sha && github.base_ref || '' }}
        LINT_CONFIG: ${{ inputs.config }}
        LINT_BASELINE: ${{ inputs.baseline }}
        LINT_FAIL_ON: ${{ inputs.fail-on }}
        LINT_INLINE_CONFIG: ${{ inputs.inline-config }}
        LINT_SARIF_FILE: ${{ inputs.sarif-file }}
        LINT_SUMMARY: ${{ inputs.summary }}
        LINT_FORMAT: github
