import { compare } from "../util/compare.js"
import type { Finding } from "./result.js"

type Placed = Omit<Finding, "cause">

export function byPlace(a: Placed, b: Placed): number {
  return (
    compare(a.file, b.file) ||
    a.line - b.line ||
    a.column - b.column ||
    compare(a.rule, b.rule) ||
    compare(a.message, b.message)
  )
}
