"""Asks through OpenAI's SDK, in the way that each case's input names. The client has no settings."""

import json
import sys

from openai import OpenAI

client = OpenAI()


def ask(way: str) -> str:
    messages = [{"role": "user", "content": way}]
    match way:
        case "chat":
            return client.chat.completions.create(model="m", messages=messages).choices[0].message.content
        case "chat-stream":
            chunks = client.chat.completions.create(model="m", messages=messages, stream=True)
            return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        case "responses":
            return client.responses.create(model="m", input=way).output_text
        case "responses-stream":
            events = client.responses.create(model="m", input=way, stream=True)
            return "".join(event.delta for event in events if event.type == "response.output_text.delta")
    raise ValueError(way)


for line in sys.stdin:
    print(json.dumps({"output": ask(json.loads(line)["input"])}), flush=True)
