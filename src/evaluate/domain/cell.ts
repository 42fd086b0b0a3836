let serial = 0

/** Gives numbers in ascending order, which tell whether something was made before or after a point in the analysis. */
export const nextSerial = (): number => ++serial

/** The first read or write of a cell, and what the cell held then. */
export interface Touch {
  readonly cell: AnyCell
  readonly value: unknown
  /** The `since` of the last recording that had this cell. */
  readonly earlier: number
  /** Whether the recorded code looked at the cell, and did not only write to it. It is set when the recording ends. */
  isRead: boolean
}

/** Code that has to run again when a cell changes. */
export interface Watcher {
  /** One of its cells has been written since its first run. */
  isStale: boolean
  /** The cells that it has looked at. */
  readonly read: Set<AnyCell>
  /** For each of its runs, the cells that it used and what it left in them. */
  readonly inputs: Map<AnyCell, unknown>[]
}

/** Only cells made before `since` are recorded, as the others are the running code's own. */
const recording: { since: number; readonly touches: Touch[] } = { since: -1, touches: [] }

/** One mutable place: a variable, a property, the items of a list, or what is known of a tainted value. */
export class Cell<T> {
  readonly id = nextSerial()
  /** Its place in the order of creation. A property that is added later counts as made with its object. */
  readonly made: number
  /** When it was last saved to the trail. */
  saved: number
  recordedSince = -1
  readAt = -1
  /** Each is marked when the cell is written. */
  watchers: Watcher[] | undefined = undefined
  /** No code assigns to it once it has its value. */
  isFinal = false
  /** It holds no value of the program, but marks the paths on which something has happened. */
  isMarker = false
  /** It holds a number or nothing, and a join keeps the highest with no path condition. */
  keepsHighest = false
  /** It stands for many places, so a write adds to what it holds. */
  isWeak = false

  constructor(
    readonly holds: "value" | "items" | "constraints",
    /** Read `value` instead, and write through `State`, so that the use is recorded and a branch can be undone. */
    public current: T,
    /** The state's clock when it was made. A branch need not undo what was born inside it. */
    readonly born: number,
    made?: number,
  ) {
    this.made = made ?? this.id
    this.saved = born
  }

  get value(): T {
    this.readAt = serial
    return this.previous
  }

  /** The value, without counting as a read. `push` uses it, since appending does not depend on the items. */
  get previous(): T {
    this.touch()
    return this.current
  }

  /** Whether the code has looked at it since a serial number was given out, or has asked for it before it was there. */
  isReadSince(since: number): boolean {
    return this.readAt >= since || this.id > since
  }

  touch(): void {
    const { since } = recording
    if (this.made >= since || this.recordedSince >= since) return
    recording.touches.push({ cell: this, value: this.current, earlier: this.recordedSince, isRead: true })
    this.recordedSince = since
  }

  /** Counts this new cell as read by all that have read `other`, as a new property is by code that listed the keys. */
  watchLike(other: AnyCell): void {
    this.watchers = other.watchers?.filter(({ read }) => read.has(other))
    for (const { read, inputs } of this.watchers ?? []) {
      read.add(this)
      for (const cells of inputs) cells.set(this, this.current)
    }
  }

  alertWatchers(): void {
    if (this.watchers) for (const watcher of this.watchers) watcher.isStale = true
  }
}

export type AnyCell = Cell<unknown>

/** Runs `body`, and gives the older cells that it read or wrote. They are all that its outcome depends on. */
export function recordTouches(body: (since: number) => void): Touch[] {
  const { since: outer, touches } = recording
  const start = touches.length
  let own: Touch[]
  const since = (recording.since = nextSerial())
  try {
    body(since)
  } finally {
    own = touches.splice(start)
    recording.since = outer
    for (const touch of own) {
      touch.isRead = touch.cell.isReadSince(since)
      if (touch.cell.made < outer && touch.earlier < outer)
        touches.push({ cell: touch.cell, value: touch.value, earlier: touch.earlier, isRead: true })
    }
  }
  return own
}
