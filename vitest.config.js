import { defineConfig } from "vitest/config"

/** These replace modules or parts of them, so each needs modules of its own. */
const MOCKING = ["test/workspace/windows.test.ts", "test/cli/progress.test.ts", "test/eslint/plugin.test.ts"]
const APART = ["test/conformance/**", "test/integration/**", "test/sinks/**"]

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    setupFiles: ["test/support/setup.ts"],
    projects: [
      // Loading the compiler anew for every file would take longer than the tests.
      {
        extends: true,
        test: { name: "shared", include: ["test/**/*.test.ts"], exclude: [...APART, ...MOCKING], isolate: false },
      },
      { extends: true, test: { name: "isolated", include: MOCKING } },
    ],
  },
})
