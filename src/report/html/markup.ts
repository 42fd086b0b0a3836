import { printable } from "../escape.js"

/** HTML that this program wrote. Any plain string is users' text, and is escaped where it is put in. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[]

/** `#` and `:` are escaped only where a CI runner that reads the log would take them for a command. */
const SPECIAL = /[&<>"']|#(?=#)|:(?=:)/g

/** Fit for an element and for an attribute in quotes. Invisible characters are shown, as in a terminal. */
const escaped = (text: string): string => printable(text).replace(SPECIAL, (mark) => `&#${mark.charCodeAt(0)};`)

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source
  if (typeof content === "object") return content.map(sourceOf).join("")
  return content === false || content === undefined ? "" : escaped(String(content))
}

/** A template whose values are escaped. Under the name `html`, Prettier would put white space into it. */
export function markup(pieces: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(pieces.map((piece, index) => piece.replace(/\n\s*/g, "\n") + sourceOf(values[index])).join(""))
}

/** A message, with what stands between backticks set as code. */
export const prose = (message: string): Content =>
  message.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 0 ? piece : markup`<code>${piece}</code>`))

export const place = ({ file, line }: { file: string; line: number }): Markup =>
  markup`<span class="place">${file}:${line}</span>`

export const projectName = (root: string): string => (root === "." ? "This project" : root)

/** A table that scrolls sideways by keyboard too, where the window is narrow. */
export const table = (label: string, titles: readonly Content[], bodies: Content): Markup =>
  markup`<div class="scroll" role="region" aria-label="${label}" tabindex="0"><table>
    <thead><tr>${titles.map((title) => markup`<th scope="col">${title}</th>`)}</tr></thead>${bodies}</table></div>`
