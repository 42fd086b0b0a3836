import { rules } from "../../../rules/index.js"
import { ruleNamed } from "../../config/rule-ids.js"
import { ruleList, rulePage } from "../../report/rule-page.js"
import { print } from "../terminal.js"

export function runExplain(id: string | undefined): void {
  print(id === undefined ? ruleList(rules) : rulePage(ruleNamed(id)))
}
