- id: opencode-lint
  name: opencode-lint
  description: Check OpenCode custom tools and permissions for security flaws.
  language: node
  # In `entry`, so that a user's own `args` do not replace it.
  entry: opencode-lint --allow-empty
  # In `args`, so that a user can put `--fix` in its place.
  args: [--staged]
  # A changed config or a deleted helper changes the findings of other files.
  pass_filenames: false
  always_run: true
