// Builds dist/: the command with its own copies of the libraries, and the API, which imports them as packages.
import { build } from "esbuild"
import { chmodSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { COMMONJS, ROOT, SHARED } from "./build/settings.js"
import { buildVendors, vendorsApart } from "./build/vendors.js"

await Promise.all([
  buildVendors(),
  build({
    ...COMMONJS,
    entryPoints: { cli: "src/cli/main.ts", actions: "src/cli/actions.ts", explain: "src/cli/commands/explain.ts" },
    outdir: "dist",
    plugins: [vendorsApart("./vendor")],
    // Names are kept, so that a profile or a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
  }),
  build({
    ...SHARED,
    entryPoints: {
      index: "src/index.ts",
      eslint: "src/eslint/index.ts",
    },
    outdir: "dist",
    outExtension: { ".js": ".mjs" },
    format: "esm",
    packages: "external",
    // The source loads heavy libraries on demand with `require`.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  }),
])

// Node starts a CommonJS file faster than an ES module.
writeFileSync(join(ROOT, "dist/package.json"), '{ "type": "commonjs" }\n')
chmodSync(join(ROOT, "dist/cli.js"), 0o755)
