"""Asks through Anthropic's SDK, in the way that each case's input names. The client has no settings."""

import json
import sys

from anthropic import Anthropic

client = Anthropic()


def ask(way: str) -> str:
    messages = [{"role": "user", "content": way}]
    match way:
        case "messages":
            return client.messages.create(model="m", max_tokens=9, messages=messages).content[0].text
        case "messages-stream":
            with client.messages.stream(model="m", max_tokens=9, messages=messages) as stream:
                return stream.get_final_text()
    raise ValueError(way)


for line in sys.stdin:
    print(json.dumps({"output": ask(json.loads(line)["input"])}), flush=True)
