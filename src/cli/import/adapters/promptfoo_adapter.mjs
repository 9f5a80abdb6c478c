// Runs a promptfoo provider as an evalgate `command` target, or an assertion as a `command` check.
// Arguments: `provider` and its id, or an assertion's type and its value; then options in JSON.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [role, value, optionsJson] = process.argv.slice(2);
const options = JSON.parse(optionsJson);
const line = JSON.parse(await text(process.stdin));
const vars = line.input.constructor === Object ? line.input : line.metadata;
// Whatever the user's code logs must not be taken for the reply.
console.log = console.info = console.debug = console.error;

/** @type {(it: unknown) => string} */
const asText = (it) => (typeof it === "string" ? it : JSON.stringify(it));

/** @type {(source: string, otherwise: unknown) => any} */
function parsed(source, otherwise) {
  try {
    return JSON.parse(source);
  } catch {
    return otherwise;
  }
}

/** @type {(template: string, prefix: string, values: Record<string, unknown>, escape?: (text: string) => string) => string} */
const fill = (template, prefix, values, escape = String) =>
  template.replace(
    new RegExp(String.raw`\{\{(\{\{ *[\w.]+ *\}\})\}\}|\{\{ *${prefix}\.([^{} ]+) *\}\}`, "g"),
    (_, literal, name) => literal ?? escape(asText(values[name] ?? "")),
  );

/** @type {(text: string) => string} */
const inJson = (text) => JSON.stringify(text).slice(1, -1);

/** What `path` or `path:name` exports. @type {(reference: string) => Promise<any>} */
async function exported(reference) {
  const [path, name] = reference.replace("file://", "").split(":");
  const module = await import(pathToFileURL(path).href);
  return name ? (module[name] ?? module.default[name]) : (module.default.default ?? module.default);
}

/** @type {(code: string) => Promise<Function>} */
async function compiled(code) {
  if (code.startsWith("file://")) return exported(code);
  if (code.includes("\n")) return new Function("output", "context", code);
  // One line stands for the value of its last statement.
  return new Function("output", "context", `return eval(${JSON.stringify(code.replace(/^\s*\{.*\}\s*$/, "($&)"))})`);
}

/** The prompt that a function makes, with its variables filled in. @type {(reference: string) => Promise<string>} */
async function madeBy(reference) {
  const made = await (await exported(reference))({ vars });
  if (made.config) fail("the prompt function gave a `config`; move that to the provider, and import again");
  /** @type {(template: string) => string} */
  const render = (template) =>
    template.replace(/\{\{ *(\w+) *\}\}|\{[{%#]/g, (mark, name) =>
      name ? String(vars[name] ?? "") : fail(`the prompt has Nunjucks at \`${mark}\`; work that out in its function`),
    );
  const source = asText(made.prompt ?? made);
  const json = parsed(source, undefined);
  return json === undefined ? render(source) : JSON.stringify(json, (_, it) => (typeof it === "string" ? render(it) : it), 2);
}

/** `ready` is a body that is sent as it is. @type {(request: {url: string, method?: string, headers?: object, body?: unknown, transformResponse: string}, ready?: object) => Promise<object>} */
async function callService({ url, method, headers = {}, body, transformResponse: code }, ready) {
  /** @type {(template: string) => string} */
  const withVariables = (template) =>
    template.replace(/\$\{(\w+)\}/g, (_, name) => process.env[name] || fail(`${name} is not set`));
  /** A text that holds a JSON object or list is sent as that. @type {(key: string, it: unknown) => unknown} */
  const part = (_, it) => {
    const filled = typeof it === "string" ? fill(it, "input", vars) : it;
    return typeof it === "string" && /^\s*[[{]/.test(filled) ? parsed(filled, filled) : filled;
  };
  const own = Object.entries(headers).map(([name, it]) => [name.toLowerCase(), fill(withVariables(it), "input", vars)]);
  const response = await fetch(fill(withVariables(url), "input", vars, encodeURIComponent), {
    method: method ?? (body ? "POST" : "GET"),
    headers: { "content-type": "application/json", ...Object.fromEntries(own) },
    body: JSON.stringify(ready ?? (body && JSON.parse(JSON.stringify(body), part))),
    // A redirect could carry a key to another host, and the error's own message may quote one.
    redirect: "manual",
  }).catch((error) => fail(`the request failed: ${error.cause?.code ?? error.name}`));
  if (!response.ok) fail(`HTTP ${response.status}`);
  const data = await response.text();
  const context = { response: { data, status: response.status, headers: Object.fromEntries(response.headers) } };
  const given = [parsed(data, null), data, context];
  let result = code.startsWith("file://") ? await exported(code) : new Function("json", "text", "context", `return (${code})`)(...given);
  if (typeof result === "function") result = await result(...given);
  return result?.constructor === Object && ("output" in result || "error" in result) ? result : { output: result };
}

/** `target` has the keys of an `openai` target. @type {(target: Record<string, any>, messages: object[]) => Promise<object>} */
function callModel({ model, params, base_url: base, api_key_env: key = base ? "" : "OPENAI_API_KEY", headers = {} }, messages) {
  if (key && !Object.keys(headers).some((name) => /^authorization$/i.test(name))) headers.authorization = `Bearer \${${key}}`;
  const url = (base ?? "https://api.openai.com/v1").replace(/\/*(\?|$)/, "/chat/completions$1");
  const transformResponse = "json.choices[0].message.refusal || json.choices[0].message.content";
  return callService({ url, method: "POST", headers, transformResponse }, { model, ...params, messages });
}

/** @type {(id: string) => Promise<{output?: unknown, error?: string, metadata?: object}>} */
async function call(id) {
  if (id === "http") return callService(options.config);
  const { promptFunction, isChat } = options;
  const prompt = promptFunction ? await madeBy(promptFunction) : fill(options.prompt, "input", vars, isChat ? inJson : String);
  if (id === "chat") return callModel(options.config, parsed(prompt, [{ role: "user", content: prompt }]));
  const config = { basePath: process.cwd(), ...JSON.parse(fill(JSON.stringify(options.config ?? {}), "env", process.env, inJson)) };
  if (id === "echo") return { output: prompt };
  if (!id.startsWith("exec:")) return new (await exported(id))({ config }).callApi(prompt, { vars });
  const words = [...id.slice("exec:".length).matchAll(/"([^"]*)"|'([^']*)'|[^\s"']+/g)];
  const [program, ...rest] = words.map((word) => word[1] ?? word[2] ?? word[0]);
  const argv = [...rest, prompt, JSON.stringify({ config }), JSON.stringify({ vars })];
  return { output: execFileSync(program, argv, { encoding: "utf8", cwd: config.basePath }).trim() };
}

/** @type {() => Promise<[number, string]>} */
async function provide() {
  const { output, error, metadata } = await call(value);
  // A reply has no other place for what the assertions must know of it.
  const told = { id: "promptfoo", text: JSON.stringify({ isJson: typeof output !== "string", metadata }) };
  return [0, JSON.stringify({ output: asText(output ?? undefined), error, contexts: options.tells ? [told] : undefined })];
}

/** @type {Record<string, (text: string, sought: any) => boolean>} */
const TEXT_CHECKS = {
  contains: (text, sought) => text.includes(sought),
  "contains-any": (text, list) => JSON.parse(list).some((it) => text.includes(it)),
  "contains-all": (text, list) => JSON.parse(list).every((it) => text.includes(it)),
  "starts-with": (text, sought) => text.startsWith(sought),
  equals: (text, sought) => text === sought,
  regex: (text, pattern) => new RegExp(pattern).test(text),
  "is-json": (text) => parsed(text, undefined) !== undefined,
};

/** @type {(kind: string) => Promise<Function>} */
async function assertion(kind) {
  if (kind === "javascript") return compiled(value.trimEnd());
  if (kind in TEXT_CHECKS) return (output) => TEXT_CHECKS[kind](asText(output), value);
  return (output) => TEXT_CHECKS[kind.slice("i".length)](asText(output).toLowerCase(), value.toLowerCase());
}

/** @type {() => Promise<[number, string]>} */
async function check() {
  const told = JSON.parse(line.contexts.find((it) => it.id === "promptfoo")?.text ?? "{}");
  let output = (told.isJson ?? options.isJson) ? parsed(line.output, line.output) : line.output;
  const calls = line.tool_calls.map((it) => ({ type: "function", function: { name: it.name, arguments: asText(it.arguments) } }));
  if (calls.length > 0) output = line.output ? { role: "assistant", content: line.output, tool_calls: calls } : calls;
  const { metadata } = told;
  const context = { vars, test: { vars, metadata: line.metadata ?? {} }, config: options.config, metadata };
  for (const name of ["prompt", "provider", "logProbs", "trace"]) {
    Object.defineProperty(context, name, { get: () => fail(`evalgate has no context.${name}`) });
  }
  context.providerResponse = { output, metadata };
  for (const code of options.transforms ?? []) {
    output = (await (await compiled(code))(output, context)) ?? fail(`the transform gave no value: ${code}`);
  }
  const test = await assertion(role.replace(/^not-/, ""));
  let result;
  try {
    result = await test(output, context);
  } catch (error) {
    return [1, `it threw ${error}`];
  }
  const reaches = options.threshold === undefined ? result > 0 : result >= options.threshold;
  const isGrade = Number.isFinite(result?.score) && typeof result.reason === "string";
  const holds = Number.isFinite(result) ? reaches : isGrade ? result.pass : result;
  if (typeof holds !== "boolean") return [1, "it must return a boolean, a number or {pass, score, reason}"];
  return [holds === role.startsWith("not-") ? 1 : 0, isGrade ? result.reason : `it returned ${result}`];
}

/** Exit code 2 is a case error, where 1 would be a verdict. @type {(why: unknown) => never} */
function fail(why) {
  console.error(String(why));
  process.exit(2);
}

try {
  process.chdir(options.folder);
  if (existsSync(".env")) process.loadEnvFile();
  const [code, said] = await (role === "provider" ? provide() : check());
  process.stdout.write(said, () => process.exit(code));
} catch (error) {
  fail(error);
}
