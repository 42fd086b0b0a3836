import type { Example } from "../rule.js"

export const config = (fields: object): Example => ({ "opencode.json": `${JSON.stringify(fields, undefined, 2)}\n` })

export const command = (name: string, description: string, body: string): Example => ({
  [`.opencode/commands/${name}.md`]: `---\ndescription: ${description}\n---\n${body}\n`,
})
