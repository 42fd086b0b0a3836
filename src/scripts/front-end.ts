import type { Site } from "../evaluate/domain/code.js"
import type { Value } from "../evaluate/domain/values.js"
import type { Machine } from "../evaluate/machine.js"
import type { Note } from "../facts/source.js"
import type { ScriptLanguage } from "../facts/tool.js"
import type { Files } from "../workspace/files.js"
import type { OptionalFlags } from "./optional-flags.js"

// The contract between the start of a script and the front end for its language.
//
// A script is analysed on the machine of the tool that starts it, so its inputs are the tool's own tainted values, with
// their constraints and their traces. All that it writes or learns is undone when it ends. Where a front end cannot be
// exact, it over-approximates or records a gap.

export type Language = ScriptLanguage

/** A source file that a front end has asked for. */
export interface ScriptFile {
  readonly path: string
  /** Without a BOM, and with its line ends as they were saved. */
  readonly text: string
  /** The place between two offsets. The same offsets always give the same object. */
  site(start: number, end: number): Site
}

/** One start of a script, with one shape of its command line. */
export interface ScriptProcess {
  readonly machine: Machine
  readonly files: Files
  readonly script: ScriptFile
  /** The dotted name, if the script was started as a module: by `python -m`, or through an entry point. */
  readonly module: string | undefined
  /** For an entry point such as `pkg.cli:main`, the function to call once the module has been imported. */
  readonly entry: string | undefined
  /** The working folder, as far as it is known. */
  readonly folder: string
  /** The words after the script's name, each a string. A list of unknown length is tried with several lengths. */
  readonly arguments: readonly Value[]
  /** The flags among them that the caller may also leave out. A parser can stand for every combination of them. */
  readonly optionalFlags: OptionalFlags
  /** All of standard input, as a string. It is unknown text if the caller writes nothing. */
  readonly input: Value
  /** The environment variables that the caller sets. Any other holds unknown text, or is not set. */
  readonly variables: ReadonlyMap<string, Value>
  /** The files that the caller has written model text to, by their path with `*` or a source for what is not constant. */
  readonly written: ReadonlyMap<string, Value>

  /** Reads another source file. If it cannot be read, that is recorded as a gap. */
  read(path: string): ScriptFile | undefined
  /**
   * Calls something outside the project, so that the tables of src/effects judge it. A row's `from` is the name up to
   * its first dot, as in `python:subprocess.run`. A program that the call starts is followed in turn. `earlier` holds
   * the arguments of each `()` in the name.
   */
  call(api: string, args: readonly Value[], site: Site, earlier?: readonly (readonly Value[])[]): Value
  /** What JSON text stands for. Text that the caller made from an object gives that object's fields back. */
  parseJson(text: Value, site: Site): Value
  /** Records that model text goes where it cannot be followed. `message` is a whole sentence. */
  gap(site: Site, message: string): void
  /** Records that a whole file was not analysed. `message` is a clause: "it has a syntax error". */
  fail(failure: Note): void
}

/** Analyses scripts in one language. It ends a path, as `exit` does, by setting `machine.state.dead`. */
export interface FrontEnd {
  run(process: ScriptProcess): void
}
