import { build } from "esbuild"
import { expect, test } from "vitest"
import { REPOSITORY } from "./support/index.js"

/** One chain of imports for each way back to a file that is still being loaded. */
function cyclesIn(imports: Map<string, string[]>) {
  const cycles: string[] = []
  const done = new Set<string>()
  const visit = (file: string, chain: string[]) => {
    if (chain.includes(file)) cycles.push([...chain.slice(chain.indexOf(file)), file].join(" > "))
    else if (!done.has(file)) {
      for (const next of imports.get(file) ?? []) visit(next, [...chain, file])
      done.add(file)
    }
  }
  for (const file of imports.keys()) visit(file, [])
  return cycles
}

test("a cycle is found, and a file that is imported twice is none", () => {
  expect(cyclesIn(new Map(Object.entries({ a: ["b"], b: ["c"], c: ["b"] })))).toEqual(["b > c > b"])
  expect(cyclesIn(new Map(Object.entries({ a: ["b", "c"], b: ["c"] })))).toEqual([])
})

// The bundler drops the imports of types, so its graph is the one that is loaded.
test("the source has no cycle of imports", async () => {
  const { metafile } = await build({
    absWorkingDir: REPOSITORY,
    entryPoints: ["src/index.ts", "src/eslint/index.ts", "src/cli/*.ts", "src/cli/commands/*.ts"],
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    outdir: "unwritten",
    write: false,
    metafile: true,
    logLevel: "silent",
  })
  const imports = Object.entries(metafile.inputs).map(
    ([file, input]) => [file, input.imports.filter(({ external }) => !external).map(({ path }) => path)] as const,
  )
  expect(imports.map(([file]) => file)).toContain("src/scripts/python/index.ts")
  expect(cyclesIn(new Map(imports))).toEqual([])
})
