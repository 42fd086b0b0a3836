// Each library that the command uses becomes one minified file in dist/vendor, so that it is read only when needed.
import { build } from "esbuild"
import { createHash } from "node:crypto"
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { compilerModule, compilerNamesInUse } from "./compiler.js"
import { COMMONJS, ROOT } from "./settings.js"

const FOLDER = join(ROOT, "dist/vendor")
const STAMP = join(FOLDER, ".stamp")

const manifest = readFileSync(join(ROOT, "package.json"), "utf8")
const { dependencies } = JSON.parse(manifest)

const compilerNames = compilerNamesInUse()

/** Of ts-morph only the parser is used: the wrappers would double the start-up time. */
const sourceOf = (name) => (name === "ts-morph" ? compilerModule(compilerNames) : `module.exports = require("${name}")`)

/** Optional imports of the compiler and of cosmiconfig's loaders for code, which are never called. */
const NEVER_LOADED = ["source-map-support", "typescript", "import-fresh"]

const fileNameOf = (name) => name.replace("@", "").replace("/", "-")

/** An esbuild plugin that leaves each dependency to its file in `folder`. */
export function vendorsApart(folder) {
  return {
    name: "vendors-apart",
    setup({ onResolve }) {
      onResolve({ filter: /^[^.]/ }, ({ path }) =>
        Object.hasOwn(dependencies, path)
          ? { path: `${folder}/${fileNameOf(path)}.js`, external: true, sideEffects: false }
          : undefined,
      )
    },
  }
}

/** Takes seconds, so it is done again only when a dependency, the use of one, or these scripts have changed. */
export async function buildVendors() {
  const inputs = [
    ...readdirSync(import.meta.dirname).map((name) => join(import.meta.dirname, name)),
    join(ROOT, "package-lock.json"),
  ].filter(existsSync)
  const stamp = createHash("sha256")
    .update(JSON.stringify([dependencies, compilerNames, inputs.map((file) => readFileSync(file, "utf8"))]))
    .digest("hex")
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === stamp) return

  rmSync(FOLDER, { recursive: true, force: true })
  const results = await Promise.all(Object.keys(dependencies).map(buildVendor))
  writeFileSync(
    join(FOLDER, "LICENSES.txt"),
    licensesOf(results.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
  )
  writeFileSync(STAMP, stamp)
}

function buildVendor(name) {
  return build({
    ...COMMONJS,
    stdin: { contents: sourceOf(name), resolveDir: ROOT },
    outfile: join(FOLDER, `${fileNameOf(name)}.js`),
    external: NEVER_LOADED,
    minify: true,
    metafile: true,
  })
}

function licensesOf(bundledFiles) {
  const folders = bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [])
  const notices = [...new Set(folders)].sort().map((folder) => {
    const path = resolve(ROOT, folder)
    const file = readdirSync(path).find((name) => /^licen[cs]e/i.test(name))
    const { name = basename(path), license } = JSON.parse(readFileSync(join(path, "package.json"), "utf8"))
    return `${name} (${license})\n\n${file ? readFileSync(join(path, file), "utf8").trim() : ""}\n`
  })
  // The compiler is cut down before it is bundled, so the bundler does not list it.
  const compiler = readFileSync(join(ROOT, "node_modules/typescript/LICENSE.txt"), "utf8")
  return [...notices, `typescript (Apache-2.0)\n\n${compiler}`].join("\n----\n\n")
}
