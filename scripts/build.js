// Builds dist/. With --cli, only what the command needs.
import { build } from "esbuild"
import { writeFileSync } from "node:fs"
import { join } from "node:path"

const root = join(import.meta.dirname, "..")

await build({
  absWorkingDir: root,
  entryPoints: { cli: "src/cli/main.ts", actions: "src/cli/actions.ts" },
  outdir: "dist",
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20",
  // The UMD build of jsonc-parser hides its imports from a bundler.
  mainFields: ["module", "main"],
  logLevel: "warning",
})

// Node starts a CommonJS file faster than an ES module.
writeFileSync(join(root, "dist/package.json"), '{ "type": "commonjs" }\n')
