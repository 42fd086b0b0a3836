import { afterEach, expect, test, vi } from "vitest"
import { withProgress } from "../../src/cli/progress.js"
import { isTerminal, printStatus } from "../../src/cli/terminal.js"
import { lint } from "../../src/index.js"

vi.mock("../../src/cli/terminal.js")

afterEach(() => {
  vi.useRealTimers()
  vi.unstubAllEnvs()
  vi.resetAllMocks()
})

function progressOf(millisecondsEach: number, onTerminal: boolean) {
  vi.useFakeTimers()
  vi.stubEnv("TERM", "xterm")
  vi.mocked(isTerminal).mockReturnValue(onTerminal)
  withProgress(({ onProgress }) => {
    for (const [done, project] of ["a", "b\n"].entries()) {
      onProgress?.({ done, total: 2, project })
      vi.advanceTimersByTime(millisecondsEach)
    }
  })
  return vi.mocked(printStatus).mock.calls.flat()
}

test("a long run on a terminal shows its progress, then clears the line", () => {
  expect(progressOf(1000, true)).toEqual(["\r\x1b[KLinting project 2 of 2: b\\n", "\r\x1b[K"])
})

test("a short run shows none, and nor does a log", () => {
  expect(progressOf(10, true)).toEqual([])
  expect(progressOf(1000, false)).toEqual([])
})

test("one long project shows the file that is being analysed", () => {
  vi.useFakeTimers()
  vi.stubEnv("TERM", "xterm")
  vi.mocked(isTerminal).mockReturnValue(true)
  withProgress(({ onProgress, onFile }) => {
    const slowly = (file) => {
      vi.advanceTimersByTime(1000)
      onFile(file)
    }
    lint({ paths: ["fixtures/everyday"], onProgress, onFile: slowly })
  })
  expect(vi.mocked(printStatus).mock.calls[0][0]).toMatch(/project 1 of 1: fixtures\/everyday\/\.opencode\/tools\/\w/)
})
