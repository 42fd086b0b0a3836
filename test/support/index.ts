export { CLI, REPOSITORY, runCli } from "./cli.js"
export { analyseFiles, brief, findingsOf, lintFiles } from "./lint.js"
export { writeFiles, writeProject, type FileMap } from "./project.js"
