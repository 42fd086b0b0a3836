import { relative, sep } from "node:path"
import { expect } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { lint } from "../../src/index.js"
import { writeFiles, writeProject } from "../support/index.js"

export const TOOL = ".opencode/tools/run.ts"
export const IMPORT = 'import { tool } from "@opencode-ai/plugin"'

/** Takes the common indentation and the first line break off an indented template. */
export function code(text: string) {
  const indent = /^\n( *)/.exec(text)?.[1] ?? ""
  return `${text.replaceAll(`\n${indent}`, "\n").slice(1).trimEnd()}\n`
}

/** Fixes the findings of some rules in a project, checks that a second run has nothing to do, and gives its files. */
export function fixFiles(files: Record<string, string>, only: readonly string[], { unsafe = false } = {}) {
  const cwd = writeProject(files)
  const before = lint({ cwd }).findings
  expect(before.map(({ rule }) => rule)).toContain(only[0])
  const others = before.filter(({ rule }) => !only.includes(rule))
  const rules = Object.fromEntries(
    [...FIXING, ...others.map(({ rule }) => rule)].flatMap((rule) =>
      only.includes(rule) ? [] : [[rule, "off" as const]],
    ),
  )
  const changed = Object.fromEntries(
    planFixes({ cwd, rules }, unsafe).rewrites.map(({ file, after }) => [
      relative(cwd, file).replaceAll(sep, "/"),
      after,
    ]),
  )
  writeFiles(cwd, changed)
  expect(planFixes({ cwd, rules }, unsafe).rewrites).toEqual([])
  const left = lint({ cwd }).findings.filter(({ rule }) => only.includes(rule))
  return { changed, left, offered: before.filter(({ rule, fix }) => only.includes(rule) && fix) }
}

const FIXING = [
  "unvalidated-args",
  "ungated-tool",
  "shell-injection",
  "option-injection",
  "missing-describe",
  "permission-bypass",
]

/** Expects the one file to become `after`, with the findings gone. */
export function expectFixed(files: Record<string, string>, rule: string, after: Record<string, string>, unsafe = true) {
  const { changed, left } = fixFiles(files, [rule], { unsafe })
  expect(changed).toEqual(after)
  expect(left).toEqual([])
}

/** Expects the finding, and no fix for it. */
export function expectDeclined(files: Record<string, string>, rule: string) {
  const { changed, offered } = fixFiles(files, [rule], { unsafe: true })
  expect(offered).toEqual([])
  expect(changed).toEqual({})
}

/** Splits a text whose lines start with `-`, `+` or a space into the text before and the text after. */
export function change(diff: string) {
  const lines = diff.split("\n").slice(1, -1)
  const margin = Math.min(...lines.filter((line) => /^ *[-+] /.test(line)).map((line) => line.search(/\S/)))
  const side = (dropped: string) =>
    lines
      .filter((line) => line[margin] !== dropped)
      .map((line) => `${line.slice(margin + 2)}\n`)
      .join("")
  return { before: side("+"), after: side("-") }
}
