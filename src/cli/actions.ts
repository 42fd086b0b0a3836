// The entry of the analysis bundle: one function for each command that reads projects.
export { runCan } from "./commands/can.js"
export { runInit } from "./commands/init.js"
export { runLint } from "./commands/lint.js"
export { runReview } from "./commands/review.js"
export { runTools } from "./commands/tools.js"
export { workload } from "./workload.js"
