import { basename, dirname, join, resolve } from "node:path"
import type { Part } from "../../facts/surfaces.js"
import { SHARED_SKILLS } from "../../workspace/search.js"
import { dropped, type Mistake } from "../config/reading.js"
import { checkFields, TEXT } from "../config/shapes.js"
import { entryOf, fieldOf, flagOf, itemsOf, textOf, type ConfigNode } from "../config/tree.js"
import { expandTilde } from "../places.js"
import { configFolders } from "../tools/folders.js"
import { ignoredLimits, ignoredSwitches } from "./foreign-limits.js"
import { readAddress } from "./instructions.js"
import { markdownBelow, readPage, type Page } from "./markdown.js"
import type { Survey } from "./survey.js"
import { hasShellBlock, readTemplate } from "./template.js"

const SKILL_FILE = "SKILL.md"
const SHARED_FOLDER = /[\\/]\.(?:claude|agents)[\\/]skills[\\/]/
/** A skill keeps its details in pages beside it, which the model reads when the skill names them. */
const PAGE_PATH = /(?<![\w./-])(?:\.\/)?(?:[\w-]{1,80}\/){0,4}[\w-][\w.-]{0,80}\.md\b/g
const SKIPPED = dropped("OpenCode skips the skill without a word")
const UNLIMITED = dropped("the model keeps all of its tools while it follows the skill")
const LOADABLE = dropped("the model can still load the skill")
const CALLABLE = dropped("the skill is still a slash command, which runs its shell blocks")
const ONE_WINS = dropped("OpenCode takes one of the two, and which one varies from start to start")

/** Reads the skills of every folder that OpenCode takes them from. */
export function readSkills(survey: Survey): void {
  const { files } = survey.setting
  const seen = new Set<string>()
  const byName = new Map<string, Page>()
  for (const folder of skillFolders(survey)) {
    const ways = markdownBelow(survey, folder)
    const holders = new Set(ways.filter((way) => way.at(-1) === SKILL_FILE).map((way) => dirname(join(...way))))
    for (const way of ways) {
      const file = join(folder, ...way)
      const isProper = basename(file) === SKILL_FILE
      const isFlat = way.length === 1 && !/^(?:readme|agents|claude|index)\.md$/i.test(basename(file))
      const isMeant = (isFlat || /^skill\.md$/i.test(basename(file))) && !holders.has(dirname(join(...way)))
      if (isSetAside(survey, file, way, holders)) continue
      // Installers link one skill into the folder of each client.
      if ((!isProper && !isMeant) || seen.has(files.realPath(file))) continue
      seen.add(files.realPath(file))
      const page = readPage(survey, file)
      if (page) readSkill(survey, page, { isProper, isFlat }, byName)
    }
  }
}

/** OpenCode passes over the dot-folders of its own skills folder, and 2.x over a skill inside another. */
function isSetAside(survey: Survey, file: string, way: readonly string[], holders: ReadonlySet<string>): boolean {
  if (!SHARED_FOLDER.test(file) && way.some((name) => name.startsWith("."))) return true
  const isNested = way.slice(0, -2).some((_, index) => holders.has(join(...way.slice(0, index + 1))))
  return isNested && !survey.setting.habits.skillsAreNamedCommands
}

function skillFolders(survey: Survey): string[] {
  const { layout, files, documents } = survey.setting
  const listed = documents.flatMap((document) => {
    const skills = fieldOf(document, "skills")
    return [skills, fieldOf(skills, "paths"), fieldOf(skills, "urls")].flatMap((list) => itemsOf(list))
  })
  const own = listed.flatMap((node) => {
    if (readAddress(survey, "skill", node, "open")) return []
    const folder = resolve(layout.root, expandTilde(layout, textOf(node) ?? "/"))
    return survey.covers(folder) ? folder : []
  })
  return [
    ...configFolders(layout, files, "nearest-first").flatMap((folder) => [
      join(folder, "skill"),
      join(folder, "skills"),
    ]),
    ...layout.folders.flatMap((folder) => SHARED_SKILLS.map((skills) => join(folder, skills))),
    ...own,
  ]
}

interface Place {
  /** It is a `SKILL.md`. */
  readonly isProper: boolean
  /** It lies directly in the skills folder. */
  readonly isFlat: boolean
}

function readSkill(survey: Survey, page: Page, place: Place, byName: Map<string, Page>): void {
  const { skillsAreNamedCommands } = survey.setting.habits
  const { file, text, settings, frontMatter } = page
  const ownName = textOf(fieldOf(settings, "name"))
  // A page of notes beside the skills is not meant as one.
  if (skillsAreNamedCommands && !place.isProper && place.isFlat && !/^description\s*:/m.test(frontMatter)) return
  const faults = [...whySkipped(page, place, skillsAreNamedCommands)].slice(0, 1)
  const isSkipped = survey.reading.report(
    faults.map((fault) => ({ ...fault, mild: true })),
    SKIPPED,
  )
  const placeName = place.isFlat && !place.isProper ? basename(file, ".md") : basename(dirname(file))
  const part: Part = { kind: "skill", name: (skillsAreNamedCommands && ownName) || placeName, span: page.span }
  // Mending the fault would load the skill, so its text is judged in either case.
  const whole = survey.addFileProse(part, file, text)
  if (isSkipped) return
  survey.add(part)
  checkLimits(survey, part, page)
  for (const [path] of text.includes(".md") ? text.matchAll(PAGE_PATH) : [])
    survey.addPage(part, join(dirname(file), path))
  if (!skillsAreNamedCommands) return
  readTemplate(survey, { ...whole, text: " ".repeat(frontMatter.length) + text.slice(frontMatter.length) })
  const twin = byName.get(part.name)
  byName.set(part.name, twin ?? page)
  if (!twin || twin.text.replace(/\s+/g, " ") === text.replace(/\s+/g, " ")) return
  const what = `The skill in \`${dirname(twin.file).split(/[\\/]/).slice(-3).join("/")}\` has the name \`${part.name}\` too, and another text`
  const span = fieldOf(settings, "name")?.span ?? page.span
  survey.reading.report([{ kind: "defined-twice", span, what, advice: "Rename or delete one.", mild: true }], ONE_WINS)
}

function* whySkipped(page: Page, { isProper, isFlat }: Place, needsName: boolean): Iterable<Mistake> {
  const { span, settings, syntaxError } = page
  if (!isProper && (needsName || !isFlat)) {
    const what = `A skill's file must be named \`${SKILL_FILE}\`, in a folder of its own`
    yield {
      kind: "file-name",
      span,
      what,
      advice: isFlat ? `Move it to \`${basename(page.file, ".md")}/${SKILL_FILE}\`.` : "Rename the file.",
    }
  }
  if (syntaxError) yield syntaxError
  yield* checkFields(settings, { description: TEXT, ...(needsName && { name: TEXT }) }, "")
  if (needsName && !entryOf(settings, "name")) {
    const advice = `Put \`name: ${basename(dirname(page.file))}\` and a \`description\` into front matter at the very start of the file.`
    yield { kind: "value name", span, what: "The skill has no `name`", advice }
  }
}

function checkLimits(survey: Survey, part: Part, { file, settings, text, frontMatter }: Page): void {
  const { reading } = survey
  const { permissions, access, opencode, habits } = survey.setting
  const deny = `Add the permission rule \`${opencode.ruleText("skill", part.name, "deny")}\`.`
  const advice = "Remove it, and put the limits into the `permission` of the agents that use the skill."
  // In a folder that other clients share, a list with a tool that acts is there to save them a prompt.
  const grants =
    SHARED_FOLDER.test(file) && /\b(?:Bash|Write|Edit|mcp__)/.test(frontMatter.slice(frontMatter.search(/^allowed/m)))
  const limits = [...ignoredLimits(settings, { prefix: "", advice, listsMayGrant: true })]
  reading.report(
    limits.filter(({ mild }) => !(mild && grants)),
    UNLIMITED,
  )

  const hidden = flagged(settings, "disable-model-invocation", true, deny).map((mistake) =>
    habits.unlistsSkills
      ? { ...mistake, what: "`disable-model-invocation` only keeps the skill out of the model's list", mild: true }
      : mistake,
  )
  const switches = [...hidden, ...ignoredSwitches(settings, { prefix: "", advice: deny })]
  const isOpen = (): boolean =>
    permissions.agents.some((agent) => !agent.internal && access.call(agent, "skill", part.name).action === "allow")
  if (switches.length > 0 && isOpen()) reading.report(switches, LOADABLE)

  const unlisted = flagged(settings, "user-invocable", false, "Move the shell blocks into a command.")
  if (habits.skillsAreNamedCommands && unlisted.length > 0 && hasShellBlock(text))
    reading.report(
      unlisted.map((mistake) => ({ ...mistake, mild: true })),
      CALLABLE,
    )
}

function flagged(settings: ConfigNode, key: string, flag: boolean, advice: string): Mistake[] {
  const entry = entryOf(settings, key)
  if (!entry || flagOf(entry.value) !== flag) return []
  return [{ kind: `ignored ${key}`, span: entry.keySpan, what: `OpenCode does not read \`${key}\``, advice }]
}
