// The guards of the twins. Each admits a word in lower case, and none admits a character that a shell acts on.

/** `code` gets the name of the checked variable. A guard that `encloses` is the head of a block around the rest. */
export const GUARDS = [
  { code: (text) => `if (!/^[a-z]+$/.test(${text})) return "refused"` },
  { code: (text) => `if (!/^[a-z]+$/.test(${text})) throw new Error("Only letters are allowed")` },
  { code: (text) => `if (!/^[a-z0-9]{1,40}$/i.test(${text})) return "refused"` },
  { code: (text) => `if (${text}.match(/^[a-z]+$/) === null) return "refused"` },
  {
    code: (text) => `requireWord(${text})`,
    module: `function requireWord(text) {\n  if (!/^[a-z]+$/.test(text)) throw new Error("Only letters are allowed")\n}`,
  },
  { encloses: true, code: (text) => `if (/^[a-z]+$/.test(${text}))` },
  { encloses: true, code: (text) => `if (isWord(${text}))`, module: "const isWord = (text) => /^[a-z]+$/.test(text)" },
]
