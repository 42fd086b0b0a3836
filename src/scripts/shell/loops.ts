import type { ArithmeticFor, CompoundList, For, Select, While } from "unbash"
import type { Site } from "../../evaluate/domain/code.js"
import { isFixed } from "../../evaluate/domain/items.js"
import { serialOf } from "../../evaluate/domain/keys.js"
import { truthOf } from "../../evaluate/domain/outcomes.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import type { Region } from "../../evaluate/domain/state.js"
import { constantOf, optionsOf, SOME_BOOLEAN, TRUE, type Value } from "../../evaluate/domain/values.js"
import { forEachItem } from "../../evaluate/runtime/walking.js"
import { Arithmetic } from "./arithmetic.js"
import { assign } from "./assignments.js"
import { positionals } from "./lookup.js"
import type { Shell } from "./shell.js"
import { not } from "./tests.js"
import { itemsOfWord, textOfParts } from "./words.js"

/** Rounds that are taken one by one while they consume the arguments, or while a counter decides the test. */
const ROUNDS_OVER_ARGUMENTS = 64
const COUNTED_ROUNDS = 12

function runBody(shell: Shell, body: CompoundList, breakTo: Region): void {
  const { state } = shell
  const continueTo = state.open()
  shell.with({ loops: [...shell.context.loops, { breakTo, continueTo }] }, () => shell.run(body))
  state.close(continueTo)
}

/** How far the arguments have been read, on each of the paths that lead here. It is empty where they are not counted. */
function progressOf(shell: Shell): string {
  const lists = optionsOf(shell.parameters.value).map(({ value }) => value)
  const indexes = optionsOf(shell.variables.get("OPTIND")).map(({ value }) => constantOf(value))
  const isCounted = lists.every((list) => list.kind === "array" && isFixed(list.items.value))
  return isCounted ? `${lists.map(serialOf).sort().join()} ${indexes.sort().join()}` : ""
}

/**
 * A loop that reads the arguments is followed round by round, so that each option meets its own value. Once it gets no
 * further, the rest of the rounds are taken to a fixpoint.
 */
function repeatWhile(shell: Shell, test: () => Value, body: CompoundList, site: Site, step?: () => void): Value {
  const { machine, state, parameters } = shell
  const breakTo = state.open()
  let isDecided = false
  const round = (): void =>
    void machine.forEachOption(refresh(parameters.value), (list) => {
      state.write(parameters, list)
      const outcomes = truthOf(shell.with({ loops: [...shell.context.loops, { breakTo, continueTo: breakTo }] }, test))
      isDecided = !outcomes.no
      const goOn = (): Value => (runBody(shell, body, breakTo), state.isDead() || step?.(), TRUE)
      return state.isDead() ? TRUE : machine.branch(outcomes, goOn, () => (state.jump(breakTo), TRUE))
    })
  const counted = shell.context.loops.length ? 0 : COUNTED_ROUNDS
  for (let count = 0; count < ROUNDS_OVER_ARGUMENTS && !state.isDead(); count++) {
    const before = progressOf(shell)
    round()
    if (progressOf(shell) === before && !(isDecided && count < counted)) break
  }
  if (!state.isDead()) machine.repeat(site, round)
  state.dead = true
  state.close(breakTo)
  return SOME_BOOLEAN
}

export function runWhile(shell: Shell, node: While): Value {
  const test = (): Value => (node.kind === "until" ? not(shell.test(node.clause)) : shell.test(node.clause))
  return repeatWhile(shell, test, node.body, shell.siteOf(node))
}

export function runCountingLoop(shell: Shell, node: ArithmeticFor): Value {
  const site = shell.siteOf(node)
  const arithmetic = new Arithmetic(shell, textOfParts, site)
  arithmetic.evaluate(node.initialize)
  const test = (): Value => (node.test ? arithmetic.evaluate(node.test) : TRUE)
  return repeatWhile(shell, test, node.body, site, () => void arithmetic.evaluate(node.update))
}

export function runFor(shell: Shell, node: For | Select): Value {
  const { machine, state } = shell
  const items = node.wordlist ? node.wordlist.flatMap((word) => itemsOfWord(shell, word)) : positionals(shell)
  const site = shell.siteOf(node.name)
  const breakTo = state.open()
  forEachItem(machine, items, site, (value, leave) => {
    // What the items so far have passed says nothing of those that a `break` skips.
    const leaving = state.open()
    const skipping = state.open()
    assign(shell, { name: node.name.value, value, site })
    runBody(shell, node.body, skipping)
    state.jump(leaving)
    state.close(skipping)
    if (!state.isDead()) leave()
    state.jump(breakTo)
    state.close(leaving)
  })
  state.close(breakTo)
  return SOME_BOOLEAN
}
