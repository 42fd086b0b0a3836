import { mayConvert, type Schema } from "../../../facts/schema.js"
import { amended } from "../../../util/quick.js"
import { canBe } from "../../domain/outcomes.js"
import type { Call, Value } from "../../domain/values.js"
import type { Machine } from "../../machine.js"
import { getMember } from "../../runtime/members.js"

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/))

/** The methods after which a valid value is still parsed as itself. Any other, such as `trim`, is taken to change it. */
const KEEPS_VALUE = words(`describe meta register brand clone optional nullable nullish nonoptional exactOptional
  default prefault unwrap array or refine superRefine min max length nonempty regex includes startsWith endsWith
  lowercase uppercase email guid uuid uuidv4 uuidv6 uuidv7 nanoid cuid cuid2 ulid xid ksuid base64 base64url jwt emoji
  ip ipv4 ipv6 cidr cidrv4 cidrv6 e164 datetime date time duration gt gte lt lte int safe finite positive negative
  nonnegative nonpositive multipleOf step extend safeExtend pick omit partial required strict strip passthrough loose
  keyof extract exclude`)
/** The methods that change a value if the schema or the check that they are given does. */
const TAKES_SCHEMAS = words("and merge catchall rest check with")

export const converting = (schema: Schema, converts: boolean): Schema =>
  converts && !schema.converts ? amended(schema, { converts }) : schema

/** `url({ normalize: true })` gives back the address as `new URL` writes it. */
export function normalises(machine: Machine, call: Call): boolean {
  const [options] = call.args
  return options?.kind === "object" && canBe(getMember(machine, options, "normalize", call), "yes")
}

export function methodConverts(machine: Machine, schema: Schema, name: string, call: Call): boolean {
  if (name === "url") return normalises(machine, call)
  // `readonly` freezes the value, so code that sorts the list in place would throw.
  if (name === "readonly") return !["string", "number", "boolean", "enum"].includes(schema.type)
  const converts = (condition: Value): boolean => condition.kind !== "schema" || mayConvert(condition.schema)
  return TAKES_SCHEMAS.has(name) ? call.args.some(converts) : !KEEPS_VALUE.has(name)
}
