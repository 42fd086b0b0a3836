import type { AddressForm } from "../../facts/tool.js"
import { flatMap } from "../../util/quick.js"
import type { Reader } from "../scan.js"
import { connect } from "../sinks/url.js"
import { objectsIn, row, type ApiRow } from "./row.js"

const HOST_KEYS = ["host", "hostname", "server"]
const ADDRESS_KEYS = ["connectionString", "url", "uri", "node"]

/** A client takes its server as a connection string, or in its options. It sends the server its password. */
const opens =
  (form: AddressForm): Reader =>
  (scan) => {
    const values = flatMap(scan.call.arguments, (view) => view.options())
    const settings = flatMap(values, objectsIn).flatMap((options) => [options, ...objectsIn(options.get("socket"))])
    const under = (keys: readonly string[]): typeof values =>
      flatMap(settings, (options) => keys.map((key) => options.get(key)))
    const given = scan.call.arguments[0]?.options().filter(({ kind }) => kind === "string" || kind === "model") ?? []
    for (const text of flatMap([...given, ...under(ADDRESS_KEYS)], (view) => scan.texts(view)))
      connect(scan, text, form)
    for (const text of flatMap(under(HOST_KEYS), (view) => scan.texts(view))) connect(scan, text, "server")
  }

/** The calls that connect a driver to its server. */
export const serverApis = (): ApiRow[] => [
  row("pg", "Client Pool", opens("database")),
  row("postgres pg-pool", ".", opens("database")),
  row("pg-promise", "()", opens("database")),
  row("bun", "SQL", opens("database")),
  row("mysql mysql2 mariadb", "createConnection createPool", opens("server")),
  row("mssql", "connect ConnectionPool", opens("server")),
  row("mongodb mongoose", "MongoClient MongoClient.connect connect createConnection", opens("server")),
  row("redis @redis/client @clickhouse/client", "createClient", opens("server")),
  row("ioredis", ". Redis", opens("server")),
  row("bun", "RedisClient", opens("server")),
  row("@elastic/elasticsearch @opensearch-project/opensearch", "Client", opens("server")),
  row("amqplib mqtt", "connect connectAsync", opens("server")),
]
