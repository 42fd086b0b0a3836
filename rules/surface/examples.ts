import type { Example } from "../rule.js"

export const config = (fields: object): Example => ({ "opencode.json": `${JSON.stringify(fields, undefined, 2)}\n` })

export const command = (name: string, description: string, body: string): Example => ({
  [`.opencode/commands/${name}.md`]: `---\ndescription: ${description}\n---\n${body}\n`,
})

/** A 1.x plugin with one hook, whose lines are given. */
export const plugin = (name: string, parameters: string, ...lines: string[]): Example => ({
  ".opencode/plugins/team.ts": `export const Team = async () => ({
  ${name}: async (${parameters}) => {
${lines.map((line) => `    ${line}\n`).join("")}  },
})
`,
})
