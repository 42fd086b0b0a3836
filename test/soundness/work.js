// Harmless work, which must never change a verdict. These pieces are too long to write out, so they are generated.
import { parsePieces } from "./pieces.js"

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n")

const TEXT = `
=== nested-loops
const sizes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
let volume = 0
for (const width of sizes) {
  for (const height of sizes) {
    for (const depth of sizes) volume += width * height * depth
  }
}
console.log(volume)
NEXT(INPUT)

=== counted-loops
const grid = []
for (let row = 0; row < 60; row++) {
  grid.push([])
  for (let column = 0; column < 60; column++) grid[row].push({ row, column, dark: (row + column) % 2 === 0 })
}
console.log(grid.flat().filter((cell) => cell.dark).length)
NEXT(INPUT)

=== many-calls
const labels = []
${lines(200, (index) => `labels.push(label$N("item", ${index}))`)}
console.log(labels.length)
NEXT(INPUT)
--- module
function label$N(kind, number) {
  const parts = [kind, String(number).padStart(3, "0")]
  return parts.map((part) => part.toUpperCase()).join("-")
}

=== many-calls-with-the-text
${lines(40, (index) => `note$N("stage ${index}", INPUT)`)}
NEXT(keep$N(INPUT))
--- module
const keep$N = (text) => text
function note$N(stage, text) {
  console.log(stage + ": " + keep$N(text).length)
}

=== helper-tree
console.log(level$N_0(1))
NEXT(INPUT)
--- module
${lines(13, (depth) => `const level$N_${depth} = (n) => level$N_${depth + 1}(n + 1) + level$N_${depth + 1}(n * 2)`)}
const level$N_13 = (n) => n % 7

=== helper-chain
console.log(layer$N_0({ depth: 0 }).depth)
NEXT(INPUT)
--- module
${lines(60, (depth) => `function layer$N_${depth}(state) { return layer$N_${depth + 1}({ ...state, depth: ${depth} }) }`)}
function layer$N_60(state) { return state }

=== big-table
const byCode = new Map(ROWS$N.map((row) => [row.code, row]))
const summary = ROWS$N.filter((row) => row.weight > 2).map((row) => row.code + ":" + row.tags.join("+"))
console.log(byCode.size, summary.length)
NEXT(INPUT)
--- module
const ROWS$N = [
${lines(250, (index) => `  { code: "c${index}", weight: ${index % 9}, tags: ["t${index % 5}", "u${index % 7}"] },`)}
]

=== many-branches
let flags = ""
const settings = {}
${lines(60, (index) => `if (process.env.FEATURE_${index}) { flags += "f${index},"; settings.f${index} = true }`)}
console.log(flags, settings)
NEXT(INPUT)

=== branches-on-the-text
let category = "other"
switch (INPUT) {
${lines(150, (index) => `  case "topic${index}": category = "group${index}"; break`)}
}
console.log(category)
NEXT(INPUT)

=== long-string
let report = "# Report"
${lines(200, (index) => `report += "\\n| row ${index} | " + (${index} * report.length) % 97 + " |"`)}
console.log(report.split("\\n").length)
NEXT(INPUT)

=== recursive-sums
console.log(fibonacci$N(15))
NEXT(INPUT)
--- module
function fibonacci$N(n) {
  return n < 2 ? n : fibonacci$N(n - 1) + fibonacci$N(n - 2)
}

=== work-at-load
console.log(PAIRS$N.length)
NEXT(INPUT)
--- module
const LETTERS$N = [..."abcdefghijklmnopqrstuvwxyz"]
const PAIRS$N = LETTERS$N.flatMap((first) => LETTERS$N.map((second) => ({ key: first + second, seen: false })))
`

export const harmlessWork = parsePieces(TEXT, "work")
