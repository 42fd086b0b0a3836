import type { HarnessFiles } from "../hooks/harness.js"

// A server may get its tools, and they their services, from a container for dependency injection. No call leads from
// where a value is registered to where it is used, so the evaluator runs this small container in the package's place.
// What the container cannot supply is unresolved code, so model text that enters it is reported as not followed.
const TSYRINGE = `
const providers = new Map()
const lost = () => require(process.env.dependency)

function construct(Class) {
  const wanted = Class.__wanted ?? {}
  const given = [0, 1, 2, 3, 4, 5, 6, 7].map((index) => (wanted[index] ? wanted[index]() : lost()))
  return new Class(...given)
}

const provide = (token, make) => {
  if (typeof token !== "function") providers.set(token, [...(providers.get(token) ?? []), make])
  else if (make) token.__make = make
  return container
}

export const container = {
  register: (token, given) =>
    provide(token, () => {
      if (typeof given === "function") return construct(given)
      if (given.useClass) return construct(given.useClass)
      if (given.useFactory) return given.useFactory(container)
      return given.useToken ? container.resolve(given.useToken) : given.useValue
    }),
  registerInstance: (token, instance) => provide(token, () => instance),
  registerSingleton: (token, Class) => provide(token, Class && (() => construct(Class))),
  registerType: (token, Class) => provide(token, () => construct(Class)),
  // Each use gets a function of its own, or the evaluator would take nested uses for a recursion and join their tokens.
  get resolve() {
    return (token) => {
      if (typeof token === "function") return token.__make ? token.__make() : construct(token)
      return providers.has(token) ? providers.get(token).at(-1)() : lost()
    }
  },
  resolveAll: (token) => providers.get(token)?.map((make) => make()) ?? [lost()],
  isRegistered: (token) => providers.has(token),
  createChildContainer: () => container,
  clearInstances() {},
  reset() {},
}

const wanting = (get) => (Class, key, index) => {
  Class.__wanted = { ...Class.__wanted, [index]: get }
}
const unchanged = () => () => {}

export const inject = (token) => wanting(() => container.resolve(token))
export const injectAll = (token) => wanting(() => container.resolveAll(token))
export const injectable = unchanged
export const singleton = unchanged
export const scoped = unchanged
export const instanceCachingFactory = (make) => make
export const Lifecycle = { Transient: 0, Singleton: 1, ResolutionScoped: 2, ContainerScoped: 3 }
`

export const modelsIn = (files: HarnessFiles): ReadonlyMap<string, string> =>
  new Map([["tsyringe", files.add(TSYRINGE)]])
