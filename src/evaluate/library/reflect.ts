import { itemsFrom } from "../domain/items.js"
import { UNDEFINED } from "../domain/values.js"
import { call, callAt } from "../language/calls.js"
import { itemsOf } from "../language/iteration.js"
import { getComputed } from "../language/members.js"
import { firstOf } from "./arguments.js"
import type { Functions } from "./functions.js"
import { functionMethod } from "./methods.js"

export const reflectFunctions = (): Functions => ({
  "Reflect.apply": (machine, made) =>
    functionMethod(machine, firstOf(made), "apply", callAt(made, itemsFrom(made.items, 1), made)),
  "Reflect.construct": (machine, made) =>
    call(machine, firstOf(made), callAt(made, itemsOf(machine, made.args[1] ?? UNDEFINED, made), { isNew: true })),
  "Reflect.get": (machine, made) => getComputed(machine, firstOf(made), made.args[1] ?? UNDEFINED, made),
})
