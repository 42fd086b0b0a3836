// What a round needs to generate and prove programs in one language. This one is for the tools' own TypeScript.
export { builtInPieces, readPieces } from "./pieces.js"
export { planOfPiece, planOfSeed } from "./plan.js"
export { prove } from "./prove.js"
export { flawOf, twinOf } from "./render.js"
export { harmlessWork } from "./work.js"
