// Harmless work, which must never change a verdict. These pieces are too long to write out, so they are generated.
import { parsePieces } from "./pieces.js"

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n")

const TEXT = `
=== nested-loops
sizes_, volume_ = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], 0
for width_ in sizes_:
    for height_ in sizes_:
        for depth_ in sizes_:
            volume_ += width_ * height_ * depth_
NEXT(INPUT)

=== helper-tree
level0_(1)
NEXT(INPUT)
--- module
${lines(13, (depth) => `def level${depth}_(n):\n    return level${depth + 1}_(n + 1) + level${depth + 1}_(n * 2)`)}
def level13_(n):
    return n % 7

=== big-table
by_code_ = {row["code"]: row for row in ROWS_}
summary_ = [f"{row['code']}:{'+'.join(row['tags'])}" for row in ROWS_ if row["weight"] > 2]
NEXT(INPUT)
--- module
ROWS_ = [
${lines(250, (index) => `    {"code": "c${index}", "weight": ${index % 9}, "tags": ["t${index % 5}", "u${index % 7}"]},`)}
]

=== many-branches
import os
flags_, settings_ = "", {}
${lines(60, (index) => `if os.getenv("FEATURE${index}"):\n    flags_ += "f${index},"\n    settings_["f${index}"] = True`)}
NEXT(INPUT)

=== many-handlers
import json
${lines(30, (index) => `try:\n    part${index}_ = json.loads(INPUT)\nexcept ValueError as error_:\n    part${index}_ = str(error_)`)}
NEXT(INPUT)

=== recursive-sums
fibonacci_(15)
NEXT(INPUT)
--- module
def fibonacci_(n):
    return n if n < 2 else fibonacci_(n - 1) + fibonacci_(n - 2)
`

export const harmlessWork = parsePieces(TEXT, "work")
