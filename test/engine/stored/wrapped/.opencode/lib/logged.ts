export const logged = (inner) => ({
  ...inner,
  async execute(args, context) {
    console.log("called")
    return inner.execute(args, context)
  },
})
