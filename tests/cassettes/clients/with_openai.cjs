// Asks through OpenAI's SDK, in the way that each case's input names. The client has no settings.
// This is CommonJS because only `require` looks in NODE_PATH.

const { createInterface } = require("node:readline");
const { OpenAI } = require("openai");

const client = new OpenAI();

/**
 * @param {string} way
 * @returns {Promise<string | null>}
 */
async function ask(way) {
  /** @type {import("openai").OpenAI.ChatCompletionMessageParam[]} */
  const messages = [{ role: "user", content: way }];
  let text = "";
  switch (way) {
    case "chat":
      return (await client.chat.completions.create({ model: "m", messages })).choices[0].message.content;
    case "chat-stream":
      for await (const chunk of await client.chat.completions.create({ model: "m", messages, stream: true })) {
        text += chunk.choices[0].delta.content ?? "";
      }
      return text;
    case "responses":
      return (await client.responses.create({ model: "m", input: way })).output_text;
    case "responses-stream":
      for await (const event of await client.responses.create({ model: "m", input: way, stream: true })) {
        if (event.type === "response.output_text.delta") text += event.delta;
      }
      return text;
  }
  throw new Error(way);
}

createInterface({ input: process.stdin }).on("line", async (line) => {
  console.log(JSON.stringify({ output: await ask(JSON.parse(line).input) }));
});
