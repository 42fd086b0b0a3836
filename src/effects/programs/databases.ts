import type { Program, Programs } from "./program.js"
import { running, sharing, UNLISTED, withRoles } from "./rows.js"

const postgres = sharing({
  values: "-p -U --port --username",
  complete: true,
  roles: { "-h --host": "host", "-d --dbname": "connection" },
  dialect: "standard",
})

const mysql = sharing({
  values: "-P -u -S --port --user --socket",
  attached: "-p",
  complete: true,
  roles: { "-h --host": "host" },
  dialect: "mysql",
})

const embedded = (dialect: Program["dialect"]): Program => ({
  singleDash: true,
  complete: true,
  values: "-separator -nullvalue -newline -vfs",
  roles: { "-cmd -c -s": "sql", "-init -f": "input" },
  operands: ["data", "sql"],
  stdin: "sql",
  separator: "none",
  dialect,
  example: "-cmd",
})

/** The command-line clients of databases. */
export const DATABASES: Programs = {
  psql: postgres("-v -F -P -R -T --set --variable --pset --field-separator", {
    roles: { "-c --command": "sql", "-f --file": "input", "-o --output -L --log-file": "write" },
    operands: ["connection", "data"],
    stdin: "sql",
    example: "--command=…",
  }),
  "pg_dump pg_dumpall": postgres("-n -N -t -T -F -E -Z -j --schema --table --exclude-table --format", {
    roles: { "-f --file": "write" },
    operands: ["connection"],
    example: "--file=…",
  }),
  pg_restore: postgres("-n -N -t -F -j -L --schema --table --format", {
    roles: { "-f --file": "write" },
    example: "--file=…",
  }),
  "pg_isready createdb dropdb vacuumdb": postgres("", { example: "--host=…" }),
  "mysql mariadb": mysql("-D --database", {
    roles: { "-e --execute --init-command": "sql", "--tee": "write", "--pager": "shell" },
    attached: "-p --pager",
    stdin: "sql",
    example: "--execute=…",
  }),
  "mysqldump mariadb-dump": mysql("-w --where --ignore-table", {
    roles: { "-r --result-file -T --tab": "write" },
    example: "--result-file=…",
  }),
  "mysqladmin mariadb-admin": mysql("", { example: "--host=…" }),
  sqlite: embedded("sqlite"),
  duckdb: embedded("standard"),
  "clickhouse-client clickhouse": {
    values: "-d -u",
    roles: { "-q --query": "sql", "-h --host": "host" },
    stdin: "sql",
    separator: "none",
    dialect: "mysql",
  },
  sqlcmd: {
    values: "-d -U -P -h -s",
    roles: { "-q -Q --query": "sql", "-S --server": "host", "-i": "input", "-o": "write" },
    stdin: "sql",
    separator: "none",
    dialect: "standard",
  },
  "redis-cli valkey-cli": {
    values: "-p -s -a -n -r -i -d",
    switches: "--scan --tls --csv --bigkeys --latency --stat --pipe",
    roles: { "-h": "host", "-u": "host", "--rdb": "write" },
    optionsFirst: true,
    separator: "none",
  },
  "mongosh mongo": {
    values: "-u -p",
    switches: "--nodb --norc --shell --tls",
    roles: { "--eval": "code", "-f --file": "source", "--host": "host" },
    operands: ["connection", "source"],
    stdin: "code",
    separator: "none",
    example: "--eval=…",
  },
  "mongodump mongoexport mongorestore mongoimport": withRoles({
    "-h --host": "host",
    "--uri": "host",
    "-o --out": "write",
  }),
  turso: { subcommands: { db: { subcommands: { shell: { operands: ["remote", "sql"], stdin: "sql" } } } } },
  wrangler: { values: "-e -c", switches: "--remote --preview", roles: { "--command": "sql" }, separator: "none" },
  bq: running("query", "sql"),
  "snowsql snow trino presto dolt cockroach usql cqlsh spark-sql": withRoles({
    "-q --query -e --execute -c --command": "sql",
    "--host --server": "host",
    "--url": "host",
  }),
  supabase: { ...UNLISTED, subcommands: { db: running("query", "sql") } },
}
