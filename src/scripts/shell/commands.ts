import type { AndOr, Case, CaseItem, Elif, If, Pipeline } from "unbash"
import { truthOf, verdict } from "../../evaluate/domain/outcomes.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { spend } from "../../evaluate/domain/steps.js"
import { FALSE, literal, SOME_BOOLEAN, TRUE, type Value } from "../../evaluate/domain/values.js"
import { Arithmetic } from "./arithmetic.js"
import { redirected } from "./files.js"
import { runCountingLoop, runFor, runWhile } from "./loops.js"
import { matchesGlob } from "./patterns.js"
import type { Runnable, Shell } from "./shell.js"
import { runSimpleCommand } from "./simple-commands.js"
import { and, evaluateTest, not, or } from "./tests.js"
import { patternOfWord, textOfParts, textOfWord } from "./words.js"

/** Ends a command. Under `set -e` a failure ends the shell, which is how a bare test can be a guard. */
function finished(shell: Shell, status: Value): Value {
  const { state, context } = shell
  if (shell.keepsStatus) state.write(shell.status, status)
  if (context.isTested || shell.exitsOnError.value !== TRUE || state.isDead()) return status
  // Where nothing runs after the exit, the path that takes it need not be kept.
  const stop = (): Value =>
    context.isSubshell || context.traps.length ? shell.exit(FALSE) : ((state.dead = true), FALSE)
  return shell.machine.when(status, () => TRUE, stop)
}

function runAndOr(shell: Shell, { commands, operators }: AndOr): Value {
  const run = (index: number): Value => {
    const command = commands[index]
    return !command ? TRUE : index < operators.length ? shell.test(command) : shell.run(command)
  }
  return operators.reduce(
    (status, operator, index) => (operator === "&&" ? and : or)(shell, status, () => run(index + 1)),
    run(0),
  )
}

function runPipeline(shell: Shell, { commands, prefixes }: Pipeline): Value {
  const negations = prefixes.filter(({ type }) => type === "Negation")
  const [only, second] = commands
  const run = (): Value => {
    if (!second) return only ? shell.run(only) : TRUE
    let { input } = shell.context
    let status: Value = TRUE
    for (const command of commands) {
      const stage = (): Value => shell.with({ input }, () => shell.subshell(() => shell.run(command)))
      if (command === commands.at(-1)) status = stage()
      else input = shell.stream(shell.capture(stage).printed)
    }
    // With `pipefail`, an earlier stage may still fail the pipeline.
    return status === TRUE ? SOME_BOOLEAN : status
  }
  if (!negations.length) return finished(shell, run())
  return shell.with({ isTested: true }, () => finished(shell, negations.reduce(not, run())))
}

function runIf(shell: Shell, node: If, branches: readonly (If | Elif)[]): Value {
  const [branch, ...rest] = branches
  if (!branch) return node.else ? shell.run(node.else) : TRUE
  return shell.machine.when(
    shell.test(branch.clause),
    () => shell.run(branch.then),
    () => runIf(shell, node, rest),
  )
}

function runCase(shell: Shell, { word, items }: Case): Value {
  const subject = textOfWord(shell, word)
  const matchesItem = ({ pattern }: CaseItem): Value =>
    pattern.reduce<Value>(
      (status, each) =>
        or(shell, status, () =>
          verdict(matchesGlob(shell.machine, refresh(subject), patternOfWord(shell, each), shell.siteOf(each))),
        ),
      FALSE,
    )
  const runItem = (index: number): Value => {
    const item = items[index]
    const status = item ? shell.run(item.body) : TRUE
    return item?.terminator === ";&" ? runItem(index + 1) : item?.terminator === ";;&" ? testFrom(index + 1) : status
  }
  const testFrom = (index: number): Value => {
    const item = items[index]
    return item && !shell.state.isDead()
      ? shell.machine.when(
          matchesItem(item),
          () => runItem(index),
          () => testFrom(index + 1),
        )
      : TRUE
  }
  return testFrom(0)
}

/** Runs a command or a list of them, and gives its status. */
export function execute(shell: Shell, node: Runnable): Value {
  spend(2)
  switch (node.type) {
    case "Script":
    case "CompoundList":
      return node.commands.reduce<Value>((_, statement) => shell.run(statement), TRUE)
    case "Statement":
      return node.background
        ? (shell.subshell(() => shell.run(node.command)), finished(shell, TRUE))
        : shell.run(node.command)
    case "Command":
      return finished(shell, runSimpleCommand(shell, node))
    case "AndOr":
      return runAndOr(shell, node)
    case "Pipeline":
      return runPipeline(shell, node)
    case "If":
      return kept(shell, runIf(shell, node, [node, ...node.elif]))
    case "Case":
      return kept(shell, runCase(shell, node))
    case "While":
      return kept(shell, runWhile(shell, node))
    case "For":
    case "Select":
      return kept(shell, runFor(shell, node))
    case "ArithmeticFor":
      return kept(shell, runCountingLoop(shell, node))
    case "BraceGroup":
      return shell.run(node.body)
    case "Subshell":
    case "Coproc":
      return finished(
        shell,
        shell.subshell(() => shell.run(node.body)),
      )
    case "Redirected":
      return redirected(shell, node.redirects, () => shell.run(node.command))
    case "TestCommand":
      return finished(shell, evaluateTest(shell, node.expression))
    case "ArithmeticCommand":
      return finished(
        shell,
        verdict(truthOf(new Arithmetic(shell, textOfParts, shell.siteOf(node)).evaluate(node.expression))),
      )
    case "Function": {
      const { definitions, context } = shell
      const known = definitions.findIndex((definition) => definition.node === node)
      const index = known < 0 ? definitions.push({ node, source: context.source }) - 1 : known
      shell.state.write(shell.functionNamed(node.name.value), literal(index))
      return kept(shell, TRUE)
    }
  }
}

/** The failure of a compound command does not itself end the shell, but `$?` shows it. */
const kept = (shell: Shell, status: Value): Value => shell.with({ isTested: true }, () => finished(shell, status))
