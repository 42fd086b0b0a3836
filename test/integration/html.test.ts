import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { DESCRIPTION, HOSTILE, PAYLOAD } from "../report/hostile-project.js"
import { fixture, runCli, writeProject, type FileMap } from "../support/index.js"

let browser: Browser

beforeAll(async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim()
  browser = await chromium.launch({ executablePath })
})
afterAll(() => browser?.close())

/** `events` gathers every request besides the page's own, and every dialog, error and breach of its policy. */
async function open(files: FileMap, options: BrowserContextOptions = {}) {
  const cwd = writeProject(files)
  expect(runCli(cwd, ["--format", "html", "--output", "report.html"])).toMatchObject({ status: 1, stderr: "" })
  const url = pathToFileURL(join(cwd, "report.html")).href
  const page = await browser.newPage({ offline: true, ...options })
  const events: string[] = []
  page.on("request", (request) => request.url() !== url && events.push(request.url()))
  page.on("console", (message) => events.push(message.text()))
  page.on("pageerror", (error) => events.push(error.message))
  page.on("dialog", (dialog) => void (events.push(dialog.message()), dialog.dismiss()))
  await page.goto(url)
  return { page, events }
}

const shownRules = (page: Page) => page.locator(".finding:not([hidden]) > summary > b").allTextContents()

describe("the HTML page in Chromium", () => {
  it("shows hostile names as text and loads nothing, even with its policy switched off", async () => {
    const { page, events } = await open(HOSTILE, { bypassCSP: true })
    const text = await page.locator("main").textContent()
    expect(text).toContain(`api/.opencode/tools/${PAYLOAD}.ts`)
    expect(text).toContain(DESCRIPTION.replace("\u202e", "\\u{202e}"))
    expect(await page.locator("img, script, h1").count()).toBe(2)

    await page.getByLabel("Project").selectOption(`web${PAYLOAD}`)
    expect(await shownRules(page)).toContain("unknown-permission")
    expect(await shownRules(page)).not.toContain("unrestricted-url")
    expect(await page.locator(".group:visible").allInnerTexts()).toEqual([expect.stringContaining(PAYLOAD)])
    expect(events).toEqual([])
  })

  it("filters and opens findings by keyboard alone", async () => {
    const { page, events } = await open(fixture("flawed"))
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key)
    }
    await press("Tab", "Tab", "Tab", "Tab", "Tab", "s", "h")
    expect(await shownRules(page)).toEqual(["shell-injection"])
    await press("Tab", "ArrowDown", "ArrowDown")
    expect(await page.locator("#nothing").isVisible()).toBe(true)
    await press("Tab", "Enter")
    await expect.poll(() => page.locator("#shown").textContent()).toMatch(/^(\d+) of \1 findings$/)

    const step = page.getByText("It reaches execSync")
    await press("Tab", "Enter")
    expect(await step.isVisible()).toBe(false)
    await press(...Array(5).fill("Shift+Tab"), "Enter", "Tab", "Tab", "Enter")
    expect(await step.isVisible()).toBe(true)
    expect(await page.locator(".finding[open] mark").textContent()).toContain("git(`log")
    expect(events).toEqual([])
  })

  it.each(["light", "dark"] as const)("has enough contrast in %s, and fits a phone", async (colorScheme) => {
    const { page } = await open(HOSTILE, { colorScheme, viewport: { width: 375, height: 700 } })
    const { ratios, brightness, overflow } = await page.evaluate(() => {
      const luminance = (colour: string) => {
        const channels = colour.match(/[\d.]+/g).map((value) => Number(value) / 255)
        const [r, g, b] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
        return 0.2126 * r + 0.7152 * g + 0.0722 * b
      }
      const behind = (element: Element): number => {
        const colour = getComputedStyle(element).backgroundColor
        return colour.startsWith("rgba") ? behind(element.parentElement) : luminance(colour)
      }
      const ratios = Array.from(document.querySelectorAll("body *"), (element) => {
        const pair = [luminance(getComputedStyle(element).color) + 0.05, behind(element) + 0.05]
        return Math.max(...pair) / Math.min(...pair)
      })
      return { ratios, brightness: behind(document.body), overflow: document.documentElement.scrollWidth - innerWidth }
    })
    expect(Math.min(...ratios)).toBeGreaterThanOrEqual(4.5)
    expect(brightness > 0.5).toBe(colorScheme === "light")
    expect(overflow).toBeLessThanOrEqual(0)
  })

  it("is whole without JavaScript", async () => {
    const { page } = await open(fixture("flawed"), { javaScriptEnabled: false })
    expect(await shownRules(page)).toContain("shell-injection")
    expect(await page.locator("#filters").isVisible()).toBe(false)
  })
})
