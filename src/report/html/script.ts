/** The page's only script. It reads no data but the page's own attributes, and the page is whole without it. */
export const SCRIPT = `
const filters = document.getElementById("filters")
const findings = [...document.querySelectorAll(".finding")]
const ofProjects = document.querySelectorAll("[data-project]:not(.finding)")
const show = (element, isShown) => element.hidden === isShown && (element.hidden = !isShown)

function update() {
  const chosen = [...filters.querySelectorAll("select")].filter((select) => select.value !== "")
  const counts = new Map()
  let total = 0
  for (const finding of findings) {
    const isShown = chosen.every((select) => finding.dataset[select.name] === select.value)
    show(finding, isShown)
    if (!isShown) continue
    total++
    counts.set(finding.dataset.rule, (counts.get(finding.dataset.rule) ?? 0) + 1)
  }
  for (const block of document.querySelectorAll(".block")) show(block, [...block.children].some((it) => !it.hidden))
  for (const row of document.querySelectorAll("#rules tr")) {
    show(row, counts.has(row.dataset.rule))
    row.querySelector(".count").textContent = counts.get(row.dataset.rule) ?? 0
  }
  const project = filters.elements.project.value
  for (const element of ofProjects) show(element, project === "" || element.dataset.project === project)
  document.getElementById("shown").textContent = total + " of " + findings.length + " findings"
  show(document.getElementById("nothing"), total === 0)
}

const unfold = document.getElementById("unfold")
unfold.addEventListener("click", () => {
  const open = unfold.getAttribute("aria-pressed") !== "true"
  unfold.setAttribute("aria-pressed", open)
  for (const finding of findings) finding.open = open
})
filters.addEventListener("change", update)
filters.addEventListener("reset", () => setTimeout(update))
// A browser puts earlier choices back when the reader returns to the page.
addEventListener("pageshow", update)
filters.hidden = false
`
