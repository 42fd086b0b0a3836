import { Command, Option } from "commander"
import manifest from "../../package.json" with { type: "json" }
import { LEVELS } from "../config/choices.js"
import { loadExplain, withActions } from "./bundle.js"
import type { CanFlags } from "./commands/can.js"
import type { LintFlags } from "./commands/lint.js"
import type { ReviewFlags } from "./commands/review.js"
import type { ToolsFlags } from "./commands/tools.js"
import { withInitFlags, type InitFlags } from "./init/flags.js"
import { formatOption, parseRuleLevel, withProjectFlags } from "./options.js"
import { print, warn } from "./terminal.js"

const EXIT_CODES = `
Exit codes: 0 passed, 1 findings at or above --fail-on, 2 could not run.`

/** The commands and their flags. What they do is in `actions.ts`, which `--help` never has to load. */
export function createProgram(): Command {
  const program = new Command(manifest.name)
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .hook("preSubcommand", refuseEarlyFlags)
    .helpCommand(true)
    .exitOverride()
    .configureOutput({ writeOut: print, writeErr: (text) => warn(...text.trimEnd().split("\n")) })
    .addHelpText("after", EXIT_CODES)

  withProjectFlags(program)
    .argument("[paths...]", "folders to search for projects, or files of a project (default: .)")
    .addOption(formatOption("text", "json", "sarif", "github", "html"))
    .option("--output <file>", "write the report to a file")
    .option("--sarif <file>", "also write SARIF to a file")
    .addOption(
      new Option("--fail-on <level>", "lowest level that fails").choices([...LEVELS, "never"]).default("error"),
    )
    .option("--rule <id=level>", "set a rule to error, warning, note or off (repeatable)", parseRuleLevel)
    .option("--no-inline-config", "ignore suppression comments")
    .option("--baseline <file>", "leave out the findings recorded in this file")
    .option("--update-baseline", "record the current findings in the baseline")
    .option("--base <ref>", "take the config and the baseline from this commit, so that a change cannot relax them")
    .addOption(new Option("--staged", "lint what is about to be committed").conflicts(["fix", "diff"]))
    .option("--fix", "make the safe fixes, and report what is left")
    .option("--unsafe-fixes", "with --fix or --diff, add the fixes that change behaviour")
    .addOption(new Option("--diff", "print the fixes as a patch, and write nothing").conflicts("updateBaseline"))
    .option("--allow-empty", "pass when there are no OpenCode files")
    .action((paths: string[], flags: LintFlags) => withActions((actions) => actions.runLint(paths, flags)))

  withProjectFlags(program.command("tools"))
    .description("list each tool, what it can do, and whether it runs, prompts or is hidden for each agent")
    .argument("[path]", "a project, or a folder to search for projects", ".")
    .option("--summary", "one row for each project and agent: commands, secrets, writes, network")
    .addOption(formatOption("text", "json"))
    .action((path: string, flags: ToolsFlags) => withActions((actions) => actions.runTools(path, flags)))

  withProjectFlags(program.command("can"))
    .description("say what really happens to one call: allow, ask or deny")
    .argument("<tool>", "a built-in, custom or MCP tool")
    .argument("[input]", "its command, path or URL; for a custom tool, the value that it asks about")
    .option("--agent <name>", "the agent that makes the call (default: the one a session starts with)")
    .option("--dir <folder>", "the folder that OpenCode is started in (default: .)")
    .addOption(formatOption("text", "json"))
    .action((tool: string, input: string | undefined, flags: CanFlags) =>
      withActions((actions) => actions.runCan(tool, input, flags)),
    )

  withProjectFlags(program.command("review"))
    .description("say what the agents can do now that they could not at a commit, and the reverse")
    .argument("<ref>", "the commit to compare the checkout with")
    .argument("[paths...]", "folders to search for projects (default: .)")
    .addOption(formatOption("text", "json", "markdown"))
    .addOption(
      new Option("--fail-on <direction>", "exit 1 for a looser change").choices(["looser", "never"]).default("never"),
    )
    .option("--baseline <file>", "the baseline to compare")
    .action((ref: string, paths: string[], flags: ReviewFlags) =>
      withActions((actions) => actions.runReview(ref, paths, flags)),
    )

  program
    .command("explain")
    .description("show a rule's help page, or list the rules")
    .argument("[rule]", "a rule's id")
    .action((rule?: string) => loadExplain().runExplain(rule))

  withInitFlags(program.command("init"))
    .description("write a config, and on request a policy, a hook, a workflow and a baseline; never overwrites")
    .action((flags: InitFlags) => withActions((actions) => actions.runInit(flags)))

  return program
}

/** Flags before a command's name belong to linting, and would be dropped without a word. */
function refuseEarlyFlags(program: Command, command: Command): void {
  const early = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === "cli")
  if (!early) return
  const name = command.name()
  program.error(
    `error: Put flags after \`${name}\`, not ${early.long} before it. For a folder of that name, write ./${name}.`,
  )
}
