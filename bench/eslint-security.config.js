// The yardstick for small projects: what a team would run on its tools otherwise.
import parser from "@typescript-eslint/parser"
import security from "eslint-plugin-security"

export default [{ ...security.configs.recommended, files: ["**/*.{js,ts}"], languageOptions: { parser } }]
