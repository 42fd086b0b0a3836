name: opencode-lint

on:
  pull_request:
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
        if: ${{ !cancelled() }}
        with:
          sarif_file: ${{ runner.temp }}/opencode-lint.sarif
          category: opencode-lint
