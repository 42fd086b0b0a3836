/**
 * The functions that fixes call, as TypeScript with two spaces, double quotes and semicolons. Each gives back a valid
 * value as it came, so that a normal call has the result that it had before.
 */
export const SOURCES = {
  ensureInside: `/** Returns \`file\`, and throws if it lies outside \`folder\`. */
function ensureInside(folder: string, file: string): string {
  const relative = path.relative(folder, file);
  if (relative === ".." || relative.startsWith(".." + path.sep) || path.isAbsolute(relative)) {
    throw new Error(\`\${file} is outside \${folder}\`);
  }
  return file;
}`,

  joinInside: `/** Joins the names to \`folder\`, and throws if they lead out of it. */
function joinInside(folder: string, ...names: string[]): string {
  return ensureInside(folder, path.join(folder, ...names));
}`,

  ensureUnder: `/** Returns \`file\`, and throws if it leads out of \`folder\` for a program that runs there. */
function ensureUnder(folder: string, file: string): string {
  ensureInside(folder, path.resolve(folder, file));
  return file;
}`,

  isInside: `/** Whether \`file\` is \`folder\` or lies in it. */
function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== ".." && !relative.startsWith(".." + path.sep) && !path.isAbsolute(relative);
}`,

  notOption: `/** Returns the value as text, and throws if a program would read it as an option. */
function notOption(value: unknown): string {
  const text = String(value);
  if (text.startsWith("-")) throw new Error(\`\${text} must not start with a dash\`);
  return text;
}`,

  shellQuote: `/** Quotes the value as one word for a POSIX shell. */
function shellQuote(value: unknown): string {
  return \`'\${String(value).replace(/'/g, "'\\\\''")}'\`;
}`,

  sqlEscape: `/** Escapes the value for a place between single quotes in SQL. */
function sqlEscape(value: unknown): string {
  return String(value).replace(/'/g, "''");
}`,

  sqlName: `/** Returns the name of a table or a column, and throws if it is anything more. */
function sqlName(value: unknown): string {
  const name = String(value);
  if (!/^[\\w.]+$/.test(name)) throw new Error(\`\${name} is not a plain name\`);
  return name;
}`,

  urlSegment: `/** Encodes the value as one segment of a URL. Encoding leaves \`..\` as it is, so that is refused. */
function urlSegment(value: unknown): string {
  const text = String(value);
  if (text === "." || text === "..") throw new Error(\`\${text} is not a name\`);
  return encodeURIComponent(text);
}`,

  urlSegments: `/** Encodes each segment of a path for a URL, and throws if one is \`..\`. */
function urlSegments(value: unknown): string {
  const text = String(value);
  if (text.split("/").includes("..")) throw new Error(\`\${text} must not hold ..\`);
  return text.split("/").map(encodeURIComponent).join("/");
}`,

  sameOrigin: `/** Returns the address in full, and throws if it is not on the server of \`base\`. */
function sameOrigin(base: string | URL, address: string): string {
  const url = new URL(address, base);
  if (url.origin !== new URL(base).origin) throw new Error(\`\${address} is on another server\`);
  return url.href;
}`,

  isOnDomain: `/** Whether the host of the address is \`domain\` or one of its subdomains. */
function isOnDomain(address: string, domain: string): boolean {
  if (!URL.canParse(address)) return false;
  const { hostname } = new URL(address);
  return hostname === domain || hostname.endsWith("." + domain);
}`,
}

export type HelperName = keyof typeof SOURCES

/** The other helpers that one calls. */
export const neededBy = (name: HelperName): HelperName[] =>
  (Object.keys(SOURCES) as HelperName[]).filter((other) => other !== name && SOURCES[name].includes(`${other}(`))
