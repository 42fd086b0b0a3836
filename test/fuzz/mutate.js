// Turns a text into a slightly different one, as a seed decides.
import ts from "typescript"

/** A small seeded generator (mulberry32), so that any input can be made again from its number. */
export function randomFrom(seed) {
  const below = (limit) => {
    seed = (seed + 0x6d2b79f5) | 0
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1)
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61)
    return ((bits ^ (bits >>> 14)) >>> 0) % limit
  }
  return { below, pick: (list) => list[below(list.length)] }
}

const TOKEN = /"(?:[^"\\\n]|\\.)*"|\w+|\s+|[^]/gu
const ODD_TOKENS = [
  ...String.raw`{ } [ ] ( ) , : " ' * ** ? \ / // /* --- - # & *a &a !!set null true 0 -1 1e999 {} [] ""`.split(" "),
  ...['"*"', '"__proto__"', '"constructor"', '"ask"', '"deny"', '"{env:A}"', '"{file:./a}"', '"~/*"', '"a * ? *"'],
  ...["\0", "\n", "\r", "\t", "\uFEFF", "\u202E", "\uD800", "😀", "工具", "`", "${", "=>", "await ", "..."],
]

/** Deletes, repeats, moves or replaces some tokens. The result is often not valid. */
export function mutateTokens(text, { below, pick }) {
  const tokens = text.match(TOKEN) ?? [""]
  const isString = (token) => token.startsWith('"')
  for (let count = 1 + below(3); count > 0; count--) {
    const at = below(tokens.length)
    const strings = tokens.flatMap((token, index) => (isString(token) ? index : []))
    const changes = [
      () => tokens.splice(at, 1 + below(3), ""),
      () =>
        tokens.splice(
          at,
          0,
          tokens
            .slice(at, at + 1 + below(8))
            .join("")
            .repeat(pick([1, 2, 200])),
        ),
      () => tokens.splice(at, below(2), pick(ODD_TOKENS)),
      () => tokens.splice(at, 1, pick(tokens)),
      // These keep a config valid as JSON, so that the layers behind the parser are reached.
      () => (tokens[pick(strings) ?? at] = tokens[pick(strings) ?? at]),
      () =>
        (tokens[pick(strings) ?? at] = pick([
          ...ODD_TOKENS.filter(isString).slice(1),
          "null",
          "[]",
          "{}",
          "0",
          "true",
        ])),
    ]
    pick(changes)()
  }
  return tokens.join("")
}

/** The places of a script's statements, and of the expressions that any other expression can stand for. */
export function piecesOf(text) {
  const source = ts.createSourceFile("piece.ts", text, ts.ScriptTarget.Latest, true)
  const pieces = { statements: [], expressions: [] }
  const visit = (node) => {
    const { parent } = node
    const place = { start: node.getStart(), end: node.end, text: node.getText() }
    const isValue = [
      parent.expression,
      parent.initializer,
      parent.right,
      parent.condition,
      ...(parent.arguments ?? parent.elements ?? []),
    ].includes(node)
    if (ts.isStatement(node) && ts.isBlock(parent)) pieces.statements.push(place)
    else if (isValue && ts.isExpression(node) && !ts.isSpreadElement(node)) pieces.expressions.push(place)
    ts.forEachChild(node, visit)
  }
  ts.forEachChild(source, visit)
  return pieces
}

const ODD_EXPRESSIONS = [
  ...String.raw`@ @ @ @ undefined null this args context [] ({}) NaN -1 "" /(a*)*b/ /(?<a>.)\k<a>/v arguments globalThis`.split(
    " ",
  ),
  ...[
    "[...#, ...@]",
    "({ ...#, [@]: # })",
    "# ?? @",
    "(# ? @ : #)",
    "`${#}${@}`",
    "#?.[@]",
    "await #",
    "new (#)(@)",
    "(#)(...@)",
  ],
  ...["(function f(a) { return f([a, f(#)]) })(@)", "(() => { const o = { a: # }; o.a = o; return o })()"],
  ...[
    "(() => { const a = [#]; a.push(a, @); return a })()",
    "new (class extends (#) { get a() { return this.a } })().a",
  ],
  ...[
    "split",
    "replace",
    "join",
    "map",
    "reduce",
    "flat",
    "slice",
    "repeat",
    "then",
    "bind",
    "match",
    "parse",
    "at",
  ].map((name) => `(#).${name}(@, @)`),
]
const ODD_STATEMENTS = [
  ...[
    "@",
    "@ #",
    "# #",
    "",
    "while (true) { # }",
    "for (const text of args.list) { # @ }",
    "if (text) { # } else { @ }",
  ],
  ...[
    "try { # } catch { @ } finally { @ }",
    "a: for (;;) { switch (text) { case 1: # continue a; default: @ break a } }",
  ],
  ...["do { text += text; # } while (text)", "await Promise.all([1, 2].map(async () => { # }));"],
]

/** Puts other code, `@`, in place of or around a piece of a script, `#`. The result nearly always parses. */
export function mutateCode(text, pool, { below, pick }) {
  for (let count = 1 + below(4); count > 0; count--) {
    const kind = pick(["statements", "expressions", "expressions"])
    const own = piecesOf(text)[kind]
    const target = pick(own)
    if (!target) continue
    const wrap = (piece) => (kind === "statements" ? `{ ${piece.text} }` : `(${piece.text})`)
    const form = pick(kind === "statements" ? ODD_STATEMENTS : ODD_EXPRESSIONS)
    const code = form.replace(/[#@]/g, (mark) => wrap(mark === "#" ? target : pick(below(2) ? own : pool[kind])))
    text = `${text.slice(0, target.start)}${kind === "statements" ? `;{ ${code} }` : `(${code})`}${text.slice(target.end)}`
  }
  return text
}
