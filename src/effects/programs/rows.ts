import type { Program, Role } from "./program.js"

// The shapes that many rows have in common.

/** A public program of which only this is known: like most, it takes a word that starts with a dash for an option. */
export const UNLISTED: Program = { unlisted: true, separator: "none" }

/** The program behind a script of `package.json`, or whatever else gets the words after `--`. */
export const FORWARDED: Program = {
  unlisted: true,
  switches: "-u -v -q -w -x --run --ci --bail --coverage --exact --nocapture --ignored --runInBand --passWithNoTests",
  separator: "changes-meaning",
}

export const withRoles = (roles: Program["roles"]): Program => ({ ...UNLISTED, roles })

/** A program that is known only by the operands of some subcommands. */
export const running = (subcommands: string, ...operands: Role[]): Program => ({
  ...UNLISTED,
  subcommands: { [subcommands]: { ...UNLISTED, operands } },
})

/** A program that starts another. `operands` come before the command. */
export const wrapper = (values = "", ...operands: "data"[]): Program => ({
  values,
  complete: true,
  operands: [...operands, "command"],
})

/** Makes the rows of a program's subcommands, each of which also has the options that they all share. */
export const sharing =
  (shared: Program) =>
  (values = "", own: Program = {}): Program => ({
    ...shared,
    ...own,
    values: `${shared.values ?? ""} ${values}`,
    switches: `${shared.switches ?? ""} ${own.switches ?? ""}`,
    roles: { ...shared.roles, ...own.roles },
  })
