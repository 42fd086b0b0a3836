import { describe, expect, it } from "vitest"
import { change, code, expectDeclined, expectFixed, fixFiles, IMPORT, TOOL } from "./support.js"

const RULE = "unvalidated-args"
const HEAD = `${IMPORT}\nimport { execSync } from "node:child_process"\n\n`
const TARGET = 'target: tool.schema.enum(["build", "test"])'
const RUN = "execSync(`make ${args.target}`).toString()"

const FIXED: Record<string, string> = {
  "a method, keeping comments with what they describe": `
    + const argsSchema = tool.schema.object({
    +   // what to build
    +   ${TARGET},
    + })
    +
      /** Runs make. */
      export default tool({
        description: "Run make",
    -   args: {
    -     // what to build
    -     ${TARGET},
    -   },
    +   args: argsSchema.shape,
        async execute(args) { // called by the model
    +     args = argsSchema.parse(args)
          // the only step
          return ${RUN}
        },
      })
  `,
  "a destructured parameter with a type": `
    + const makeSchema = tool.schema.object({ ${TARGET} })
    +
      export const make = tool({
        description: "Run make",
    -   args: { ${TARGET} },
    -   async execute({ target }: { target: string }, context) {
    +   args: makeSchema.shape,
    +   async execute(args: { target: string }, context) {
    +     const { target } = makeSchema.parse(args)
          return execSync(\`make \${target}\`, { cwd: context.directory }).toString()
        },
      })
  `,
  "a destructured name that is assigned, beside a local called args": `
    + const argsSchema = tool.schema.object({ ${TARGET} })
    +
      export default tool({
        description: "Run make",
    -   args: { ${TARGET} },
    -   execute: async function ({ target }) {
    +   args: argsSchema.shape,
    +   execute: async function (input) {
    +     let { target } = argsSchema.parse(input)
          target ??= "build"
          const args = ["make", target]
          return execSync(args.join(" ")).toString()
        },
      })
  `,
  "an expression body": `
    + const argsSchema = tool.schema.object({ ${TARGET} })
    +
      export default tool({
        description: "Run make",
    -   args: { ${TARGET} },
    -   execute: async args =>
    -     ${RUN},
    +   args: argsSchema.shape,
    +   execute: async args => {
    +     args = argsSchema.parse(args)
    +     return ${RUN}
    +   },
      })
  `,
  "a body on one line": `
    + const argsSchema = tool.schema.object({ ${TARGET} })
    +
      export default tool({
        description: "Run make",
    -   args: { ${TARGET} },
    -   async execute(args) { return ${RUN} },
    +   args: argsSchema.shape,
    +   async execute(args) {
    +     args = argsSchema.parse(args)
    +     return ${RUN}
    +   },
      })
  `,
  "a shorthand schema that the parameter hides": `
      const args = { ${TARGET} }

    + const argsSchema = tool.schema.object(args)
    +
      export default tool({
        description: "Run make",
        args,
        async execute(args) {
          "use strict"
    +     args = argsSchema.parse(args)
          return ${RUN}
        },
      })
  `,
  "the shape of a named schema": `
      const Input = tool.schema.object({ ${TARGET} })
      export default tool({
        description: "Run make",
        args: Input.shape,
        async execute(args) {
    +     args = Input.parse(args);
          [args.target].forEach(console.log)
          return ${RUN}
        },
      })
  `,
  "an execute given by name": `
      async function run(args) {
        return ${RUN}
      }
    + const argsSchema = tool.schema.object({ ${TARGET} })
    +
      export default tool({
        description: "Run make",
    -   args: { ${TARGET} },
    -   execute: run,
    +   args: argsSchema.shape,
    +   execute: async (args) => {
    +     args = argsSchema.parse(args)
    +     return run(args)
    +   },
      })
  `,
  "a factory that makes two tools": `
      function maker(targets) {
    +   const argsSchema = tool.schema.object({ target: tool.schema.enum(targets) })
    +
        return tool({
          description: "Run make",
    -     args: { target: tool.schema.enum(targets) },
    +     args: argsSchema.shape,
          async execute(args) {
    +       args = argsSchema.parse(args)
            return ${RUN}
          },
        })
      }
      export const check = maker(["lint", "test"])
      export const ship = maker(["build", "pack"])
  `,
  "a factory with an expression body, and a template that must not move": `
    - const maker = (targets) => tool({
    -   description: \`Run
    - make\`,
    -   args: { target: tool.schema.enum(targets) },
    -   async execute(args) {
    -     return ${RUN}
    -   },
    - })
    + const maker = (targets) => {
    +   const argsSchema = tool.schema.object({ target: tool.schema.enum(targets) })
    +
    +   return tool({
    +     description: \`Run
    + make\`,
    +     args: argsSchema.shape,
    +     async execute(args) {
    +       args = argsSchema.parse(args)
    +       return ${RUN}
    +     },
    +   })
    + }
      export default maker(["lint", "test"])
  `,
  "an async refinement": `
    + const argsSchema = tool.schema.object({ ${TARGET}.refine(async () => true) })
    +
      export default tool({
        description: "Run make",
    -   args: { ${TARGET}.refine(async () => true) },
    +   args: argsSchema.shape,
        async execute(args) {
    +     args = await argsSchema.parseAsync(args)
          return ${RUN}
        },
      })
  `,
}

const WHOLE_FILES: Record<string, [file: string, diff: string]> = {
  "aliases, single quotes, semicolons and four spaces": [
    TOOL,
    `
      import { tool as define } from '@opencode-ai/plugin';
      import { execSync } from 'child_process';
      const s = define.schema;
    + const argsSchema = s.object({ target: s.enum(['build']) });
    +
      export default define({
          description: 'Run make',
    -     args: { target: s.enum(['build']) },
    -     execute: async (args) => ${RUN},
    +     args: argsSchema.shape,
    +     execute: async (args) => {
    +         args = argsSchema.parse(args);
    +         return ${RUN};
    +     },
      });
    `,
  ],
  CommonJS: [
    ".opencode/tools/run.js",
    `
      const { z } = require("zod")
      const { execSync } = require("child_process")
    + const argsSchema = z.object({ target: z.enum(["build"]) })
    +
      module.exports = {
        description: "Run make",
    -   args: { target: z.enum(["build"]) },
    +   args: argsSchema.shape,
        async execute(args) {
    +     args = argsSchema.parse(args)
          return ${RUN}
        },
      }
    `,
  ],
  "a plugin that returns its tools at once": [
    ".opencode/plugins/make.ts",
    `
      ${IMPORT}
      import { execSync } from "node:child_process"
    + const runMakeSchema = tool.schema.object({ ${TARGET} })
    +
      export const Make = async () => ({
        tool: {
          run_make: tool({
            description: "Run make",
    -       args: { ${TARGET} },
    +       args: runMakeSchema.shape,
            async execute(args) {
    +         args = runMakeSchema.parse(args)
              return ${RUN}
            },
          }),
        },
      })
    `,
  ],
}

const simple = (args: string, execute: string) =>
  `${HEAD}export default tool({\n  description: "Run make",\n  args: ${args},\n  ${execute},\n})\n`

describe("enforcing the schema", () => {
  it.each(Object.entries(FIXED))("fixes %s", (_, diff) => {
    const { before, after } = change(diff)
    expectFixed({ [TOOL]: HEAD + before }, RULE, { [TOOL]: HEAD + after }, false)
  })

  it.each(Object.entries(WHOLE_FILES))("fixes %s", (_, [file, diff]) => {
    const { before, after } = change(diff)
    expectFixed({ [file]: before }, RULE, { [file]: after }, false)
  })

  it.each(Object.entries(FIXED))("keeps tabs and CRLF in %s", (_, diff) => {
    const saved = (text: string) =>
      (HEAD + text).replace(/^( {2})+/gm, (blanks) => "\t".repeat(blanks.length / 2)).replaceAll("\n", "\r\n")
    const { before, after } = change(diff)
    expectFixed({ [TOOL]: saved(before) }, RULE, { [TOOL]: saved(after) }, false)
  })

  it("imports tool where the schema comes from another file", () => {
    const { before, after } = change(`
        import { execSync } from "node:child_process"
        import { shape } from "../lib/shape"
      + ${IMPORT}

      + const argsSchema = tool.schema.object(shape)
      +
        export default {
          description: "Run make",
          args: shape,
          async execute(args) {
      +     args = argsSchema.parse(args)
            return ${RUN}
          },
        }
    `)
    const shape = `${IMPORT}\nexport const shape = { ${TARGET} }\n`
    expectFixed({ [TOOL]: before, ".opencode/lib/shape.ts": shape }, RULE, { [TOOL]: after }, false)
  })

  it.each([
    [
      "code reads a key that parsing would drop",
      `{ ${TARGET} }`,
      `async execute(args) { return args.dry ? "" : ${RUN} }`,
    ],
    ["an object has no fields", `{ ${TARGET}, env: tool.schema.object({}) }`, `execute: async (args) => ${RUN}`],
    [
      "a transform would start to run",
      `{ ${TARGET}, n: tool.schema.string().transform((n) => n.length) }`,
      `execute: async (args) => ${RUN}`,
    ],
  ])("is unsafe where %s", (_, args, execute) => {
    const files = { [TOOL]: simple(args, execute) }
    expect(fixFiles(files, [RULE]).changed).toEqual({})
    expect(fixFiles(files, [RULE], { unsafe: true }).left).toEqual([])
  })

  it.each([
    [
      "a wrapped execute",
      simple(`{ ${TARGET} }`, `execute: logged(async (args) => ${RUN})`) +
        "function logged(run) { return (args) => run(args) }",
    ],
    ["a rest parameter", simple(`{ ${TARGET} }`, `async execute(...all) { const [args] = all; return ${RUN} }`)],
    [
      "a pattern that a later parameter needs",
      simple(`{ ${TARGET} }`, `async execute({ target }, context, args = { target }) { return ${RUN} }`),
    ],
    [
      "a schema that comes in by a spread",
      HEAD +
        code(`
        const base = { description: "Run make", args: { ${TARGET} } }
        export default tool({ ...base, execute: async (args) => ${RUN} })
      `),
    ],
  ])("declines %s", (_, text) => expectDeclined({ [TOOL]: text }, RULE))
})
