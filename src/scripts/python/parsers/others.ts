import type { Site } from "../../../evaluate/domain/code.js"
import { repeated } from "../../../evaluate/domain/items.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import { type Item, SOME_STRING, stringOf, UNKNOWN, type Value } from "../../../evaluate/domain/values.js"
import { callApi } from "../../../evaluate/library/apis.js"
import { callAt } from "../../../evaluate/machine.js"
import { systemValue } from "../library/system.js"
import { attributesOf, isClass, tuple, valuesIn } from "../runtime/kinds.js"
import { modulesOf } from "../runtime/modules.js"
import type { Body, Python, Table } from "../runtime/python.js"
import { type Parameter, parseWords } from "./words.js"

function ownWords(python: Python, site: Site): readonly Item[] {
  python.process.optionalFlags.noteReadAsWords()
  return python.items(systemValue(python, "sys.argv", site), site).slice(1)
}

/** A parser with no model of its own may give any word to any of its functions' parameters, or to any result. */
const anyParser: Body = (python, args, [api]) => {
  const given = args.items.length ? args.values : [modulesOf(python).around(args)?.namespace ?? UNKNOWN]
  const targets = given.map((each): Value =>
    each.kind === "object" && isClass(each) ? python.invoke(each, [], args) : each,
  )
  const words = python.machine.array(ownWords(python, args))
  const made = callAt(args, [...targets, ...(args.keywords ? [attributesOf(args.keywords)] : []), words])
  return api?.kind === "api" ? callApi(python.machine, api, made) : UNKNOWN
}

/** `getopt(words, "o:v", ["output="])` gives a list of pairs, and the operands. */
const getopt: Body = (python, args) => {
  const { machine } = python
  const short = stringOf(args.at(1, "shortopts"))?.match(/\w:?/g) ?? []
  const long = valuesIn(args.at(2, "longopts")).map((each) => `-${stringOf(each) ?? ""}`)
  const parameters = [...short, ...long].map((spec): Parameter => {
    const [flag, count] = [`-${spec.replace(/[:=]$/, "")}`, Number(/[:=]$/.test(spec))]
    return { name: flag, flags: [flag], least: count, most: count }
  })
  const words = valuesIn(machine.array(python.items(args.first, args)))
  const [[level] = []] = parseWords({ value: machine.object(args), parameters, children: new Map() }, words)
  const pairs = [...(level?.uses ?? [])].flatMap(([{ name }, uses]) =>
    uses.map(({ words: values, isCertain }) => {
      const pair = tuple(python, [{ kind: "literal", value: name }, values.length ? anyOf(values) : SOME_STRING], args)
      return isCertain ? pair : repeated(pair)
    }),
  )
  return tuple(python, [machine.array(pairs, args), machine.array(level?.extras ?? [], args)], args)
}

export const otherParserFunctions = (): Table<Body> => ({
  "getopt.getopt getopt.gnu_getopt": getopt,
  [`fire.Fire docopt.docopt tyro.cli defopt.run plac.call argh.dispatch_command argh.dispatch_commands clize.run
    absl.app.run cyclopts.run cyclopts.App() simple_parsing.parse jsonargparse.CLI`]: anyParser,
})
