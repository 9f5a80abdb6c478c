// Calls a promptfoo provider that is `exec: …`, `echo` or JavaScript, as an evalgate `command` target.
// Arguments: the folder of the promptfoo config, the provider, its config as JSON, and the prompt.

import { execFileSync } from "node:child_process";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

/** @type {(template: string, values: Record<string, unknown>, prefix: string, isJson: boolean) => string} */
const fill = (template, values, prefix, isJson) =>
  template.replace(new RegExp(`\\{\\{ *${prefix}\\.([^{} ]+) *\\}\\}`, "g"), (_, name) => {
    const found = values[name] ?? "";
    const value = typeof found === "string" ? found : JSON.stringify(found);
    return isJson ? JSON.stringify(value).slice(1, -1) : value;
  });

/** @type {(id: string, prompt: string, options: object, context: object) => Promise<{output?: unknown, error?: string}>} */
async function call(id, prompt, options, context) {
  if (id === "echo") return { output: prompt };
  if (id.startsWith("exec:")) {
    const words = [...id.slice("exec:".length).matchAll(/"([^"]*)"|'([^']*)'|[^\s"']+/g)];
    const [program, ...rest] = words.map((word) => word[1] ?? word[2] ?? word[0]);
    const argv = [...rest, prompt, JSON.stringify(options), JSON.stringify(context)];
    return { output: execFileSync(program, argv, { encoding: "utf8" }).trim() };
  }
  const { default: Provider } = await import(pathToFileURL(id).href);
  return new Provider(options).callApi(prompt, context);
}

const [folder, id, config, prompt] = process.argv.slice(2);
const vars = JSON.parse(await text(process.stdin)).input;
// Whatever the provider logs must not be taken for the reply.
console.log = console.info = console.debug = console.error;

process.chdir(folder);
const options = { config: JSON.parse(fill(config, process.env, "env", true)) };
const { output, error } = await call(id, fill(prompt, vars, "input", prompt.startsWith('[{"role"')), options, { vars });
const reply = { output: typeof output === "string" ? output : JSON.stringify(output), error };
process.stdout.write(JSON.stringify(reply), () => process.exit());
