const { posix } = require("node:path")

/** Imports run one way: a layer may import only from those before it. */
const LAYERS = [
  ["facts", "util"],
  ["workspace"],
  ["evaluate"],
  ["scripts"],
  ["effects"],
  ["opencode"],
  ["policy"],
  ["rules"],
  ["config", "fixes"],
  ["engine"],
  ["report"],
  ["cli", "eslint"],
]

const folderOf = (layer) => (layer === "rules" ? layer : `src/${layer}`)

/** A file's depth in its layer tells `../config`, another layer, from `../config`, a folder of its own. */
const DEPTHS = [0, 1, 2, 3]

function oneWayOverride(layer, later, depth) {
  const folder = posix.join(folderOf(layer), ...Array(depth).fill("*"))
  const patterns = later.map((other) => ({
    regex: `^${posix.relative(folder, folderOf(other)).replaceAll(".", "\\.")}/`,
    message: `${folderOf(layer)} must not depend on ${folderOf(other)}.`,
  }))
  return { files: [`${folder}/*.ts`], rules: { "no-restricted-imports": ["error", { patterns }] } }
}

const oneWayImports = LAYERS.flatMap((level, index) =>
  level.flatMap((layer) => {
    const later = LAYERS.slice(index)
      .flat()
      .filter((other) => other !== layer)
    return DEPTHS.map((depth) => oneWayOverride(layer, later, depth))
  }),
)

module.exports = {
  root: true,
  env: { node: true, es2024: true },
  parser: "@typescript-eslint/parser",
  parserOptions: { ecmaVersion: "latest", sourceType: "module" },
  extends: ["eslint:recommended", "plugin:@typescript-eslint/recommended"],
  rules: {
    eqeqeq: "error",
    "max-lines": ["error", 350],
    // Heavy libraries are loaded on first use, in code that is synchronous.
    "@typescript-eslint/no-require-imports": "off",
    "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
  },
  overrides: [
    {
      files: ["src/**/*.ts", "rules/**/*.ts"],
      parserOptions: { projectService: true, tsconfigRootDir: __dirname },
      extends: ["plugin:@typescript-eslint/recommended-type-checked-only"],
      rules: {
        "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
        "@typescript-eslint/no-non-null-assertion": "error",
        // The facts are interfaces of plain functions, which use no `this`.
        "@typescript-eslint/unbound-method": "off",
        "no-console": "error",
      },
    },
    {
      files: ["src/**/*.ts", "rules/**/*.ts"],
      excludedFiles: ["src/cli/**"],
      rules: {
        "no-restricted-properties": [
          "error",
          ...["exit", "exitCode", "stdout", "stderr"].map((property) => ({
            object: "process",
            property,
            message: "Only src/cli prints or exits.",
          })),
        ],
      },
    },
    ...oneWayImports,
  ],
}
