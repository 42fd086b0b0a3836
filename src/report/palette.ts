import type { Level } from "../../rules/rule.js"

const STYLES = ["bold", "dim", "underline", "red", "yellow", "blue", "green", "cyan"] as const

type Style = (typeof STYLES)[number]

export type Palette = Readonly<Record<Style, (text: string) => string>>

export const LEVEL_STYLES: Readonly<Record<Level, Style>> = { error: "red", warning: "yellow", note: "blue" }

/** Loading the library opens the standard output stream, which a plain report never needs. */
export function paletteOf(colour: boolean): Palette {
  if (colour) return (require("picocolors") as typeof import("picocolors")).createColors(true)
  return Object.fromEntries(STYLES.map((style) => [style, (text: string) => text])) as Palette
}
