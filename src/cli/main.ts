#!/usr/bin/env node
import { CommanderError } from "commander"
import { causeOf, type UsageError } from "../workspace/errors.js"
import { createProgram } from "./program.js"
import { warn } from "./terminal.js"

createProgram().parseAsync().catch(fail)

function fail(error: unknown): void {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2
  if (isUsageError(error)) warn(`error: ${error.lines[0]}`, ...error.lines.slice(1))
  else if (!(error instanceof CommanderError)) warn(`error: opencode-lint crashed: ${causeOf(error)}`)
}

/** By name, because the analysis bundle has its own copy of the class. */
function isUsageError(error: unknown): error is UsageError {
  return error instanceof Error && error.name === "UsageError"
}
