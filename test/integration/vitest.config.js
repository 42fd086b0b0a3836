import { defineConfig } from "vitest/config"

// These tests install packages, and need actionlint, chromium, lefthook, pre-commit and shellcheck on the PATH.
export default defineConfig({
  test: {
    include: ["test/integration/*.test.ts"],
    testTimeout: 900_000,
    hookTimeout: 900_000,
    setupFiles: ["test/support/setup.ts"],
  },
})
