// Every limit of the evaluator. Work is counted in steps and not in time, so a result is the same on every machine.
// docs/analysis.md lists them for users.

/** Past one of these the analysis stops, and records a gap that reaches the report. */
export const STOPS_AT = {
  /** Steps for one entry point. A step is about the work of evaluating one expression. */
  stepsPerRun: 2_000_000,
  /** The entry points of one file share these, so that many endless ones cost little more than one. */
  stepsPerFile: 4_000_000,
  /** Each entry point adds this many to its file's steps, so that a bundle with a hundred tools has room for all. */
  stepsAddedPerRun: 100_000,
  /** Steps after which a run skips what repeats. The limit is lower once a project's long runs have had their share. */
  repeatsPerRun: 200_000,
  repeatsPerLateRun: 50_000,
  repeatsPerProject: 500_000,
  repeatsPerScript: 1_000_000,
  repeatsPerLateScript: 100_000,
  repeatsOfAllScripts: 2_000_000,
  stepsPerLateScript: 400_000,
  /** Steps for a file's top level, to which its length adds. */
  stepsPerLoad: 300_000,
  charactersPerLoadStep: 2,
  /** Steps for one read of a value through a view, which may run a getter. */
  stepsPerRead: 100_000,
  importDepth: 200,
  callDepth: 150,
  /** Rounds of a loop, of a recursion or of a callback before it reaches its fixpoint. */
  rounds: 100,
  /** Runs of one entry point with what other calls have left for it. */
  reruns: 30,
  /** Real code makes under one node a character. Only the parser's backtracking, which can be exponential, makes more. */
  parserNodesPerCharacter: 4,
  parserNodes: 100_000,
} as const

/** Past one of these a value is replaced by one that stands for more, so no taint and no path is lost. */
export const WIDENS_AT = {
  /** Strings and other primitives among the alternatives of one value. */
  alternatives: 128,
  /** Alternatives that keep their path conditions when the value is joined with another. */
  conditionedAlternatives: 16,
  /** Alternatives of one place, after which further writes to it keep no path condition for the untainted ones. */
  alternativesOfPlace: 3,
  /** Alternative lists, as in `files ?? [file]`, for each of which a loop's checks are remembered. */
  watchedAlternatives: 4,
  /** Parts of a string, a union or a list that varies between paths. */
  size: 2000,
  /** The same for a string that holds no taint, whose parts matter far less. */
  untaintedSize: 60,
  /** Forms of one argument that a widened value keeps apart. */
  formsPerArgument: 2,
  /** Taints of a widened value, past which the members of one argument are no longer told apart. */
  taints: 16,
  literalLength: 1 << 20,
  listItems: 10_000,
  /** A list that varies between paths is walked item by item up to this size. */
  walkedItems: 24,
  /** A loop that has taken this many steps visits its other items together, and carries values of `carriedSize`. */
  stepsPerLoop: 2000,
  carriedSize: 6,
  /** A call that can reach no sink is over-approximated past these steps, to which its function's length adds. */
  stepsPerPureCall: 4000,
  /** Objects from one literal that are stored by weak updates, before one summary object stands for the rest. */
  storedObjects: 3,
  /** Objects that calls leave inside those which earlier calls have left. Of deeper ones only the taint is kept. */
  keptDepth: 3,
  /** Constants of one property among the tainted objects that calls leave in one place. */
  keptStates: 3,
  /** Values that a package's object holds as they are. Of further ones it keeps the taint and the functions. */
  heldValues: 4,
  /** Alternatives that are members of one call's result. */
  membersOfResult: 3,
  /** Optional parts of a script's command line that are each tried by themselves. */
  variedChoices: 16,
  /** Until a plugin's setup has taken these steps, a call with known arguments is never over-approximated. */
  stepsOfExactSetup: 30_000,
  /** Rounds in which a variable may take new constants, as the state of a state machine does. */
  roundsWithNewConstants: 12,
  /** Derivations after which a value keeps its constraints and no longer follows those of its parent. */
  derivations: 16,
  /** The same for the result of an unknown call, whose tests say nothing of its parent anyway. */
  derivationsOfUnknown: 5,
  /** Facts and choices in one path condition, and earlier joins that a test can look back on. */
  facts: 64,
  choices: 8,
  cases: 32,
  /** Entries in a list of constraints, such as the constants that a value is not. */
  listedConstraints: 16,
  /** Calls of a costly function from one place, with the same taint, that are analysed with their own constants. */
  contexts: 8,
  /** Levels of lists inside lists that are turned into text with their separators. */
  textNesting: 8,
  apiNameLength: 300,
  /** Matches of a replacement, pieces of a split, and parts of a string that is split. */
  matches: 500,
  pieces: 2000,
  splitSize: 40,
  /** Parts of a nested zod schema. One that uses another twice at each level is exponential as a tree. */
  schemaSize: 1000,
} as const

/** In a whole program, a function that has been called from this many places and has taken these steps is skipped. */
export const SKIPS_HELPER_AT = {
  callers: 2,
  stepsInRun: 60_000,
  stepsAtStart: 15_000,
  stepsWithoutEffect: 25_000,
  /** One call is enough, if it is given no taint or is a recursion with no effect. */
  stepsOfOneCall: 30_000,
} as const

/** The steps that one run of a whole program may spend on analysing its callbacks again. */
export const STEPS_FOR_LATE_JOBS = 25_000

/** These decide only when a call is worth a summary, which gives the same result as analysing it again. */
export const SUMMARIES = {
  fromSteps: 150,
  perFunction: 12,
  pause: 16,
} as const
