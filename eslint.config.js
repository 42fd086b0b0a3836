// ESLint 10 reads only flat configs. The rules are in .eslintrc.cjs.
import { FlatCompat } from "@eslint/eslintrc"
import js from "@eslint/js"
import config from "./.eslintrc.cjs"

const compat = new FlatCompat({ baseDirectory: import.meta.dirname, recommendedConfig: js.configs.recommended })

export default [
  { files: ["**/*.{js,cjs,mjs,ts}"] },
  { ignores: ["dist", "coverage", "fixtures", "test/engine/stored"] },
  ...compat.config(config),
]
