name: opencode-lint

on:
  pull_request:
  merge_group: # without it, a required check would stall a merge queue
  push:
    branches: [main]

permissions: {}

jobs:
  lint:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write # to upload SARIF
      actions: read # the upload needs it in a private repository
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the config and the baseline come from the base commit
          persist-credentials: false
      # Your own copy of opencode-lint on GitHub, at a full commit hash.
      - uses: YOUR-ORG/opencode-lint@YOUR-COMMIT
        with:
          sarif-file: ${{ runner.temp }}/opencode-lint.sarif
      # Remove this step where code scanning is off. The annotations and the gate do not need it.
      - uses: github/codeql-action/upload-sarif@v4
        # A merge queue may delete its branch before the upload ends, which would fail the job.
        if: ${{ !cancelled() && github.event_name != 'merge_group' }}
        with:
          sarif_file: ${{ runner.temp }}/opencode-lint.sarif
          category: opencode-lint
