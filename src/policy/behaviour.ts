import type { Ask, Effect, Flow, Tool } from "../facts/tool.js"
import { unique } from "./groups.js"

/** Whether refusing the ask stops anything. */
export const protects = (ask: Ask): boolean => ask.protects === "always" || ask.protects === "sometimes"

/** The constant keys that the tool's code asks under. */
export const askedKeys = ({ behaviour }: Tool): string[] =>
  unique(behaviour.asks.flatMap(({ permission }) => permission ?? []))

export const isWrite = ({ capability }: Effect): boolean => capability === "file-write" || capability === "sql-write"

/** The flows that an ordinary call reaches. The others need input that breaks the schema, and have their own rule. */
export const openFlows = (tool: Tool): Flow[] =>
  tool.behaviour.flows.filter(({ stoppedBySchema, hazard }) => !stoppedBySchema && hazard.kind !== "raw-object")
