"""The system that cassette.py times: it sends a prompt of 4 kB and a question to a model.

    cassette_client.py LIBRARY [--vcrpy FILE]

It reads one JSON request from each line of its input, and prints one reply for each.
"""

import argparse
import contextlib
import http.client
import json
import os
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

PROMPT = "".join(f'Rule {rule:02}: be kind, and quote the "help" page.\n' for rule in range(90))

Ask = Callable[[list[Any]], str]


def with_http_client() -> Ask:
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    connection = http.client.HTTPConnection(url.netloc)
    headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}", "Content-Type": "application/json"}

    def ask(messages: list[Any]) -> str:
        body = json.dumps({"model": "m", "messages": messages}).encode()
        connection.request("POST", f"{url.path}/chat/completions", body, headers)
        return json.loads(connection.getresponse().read())["choices"][0]["message"]["content"]

    return ask


def with_openai() -> Ask:
    import openai

    client = openai.OpenAI(max_retries=0)
    return lambda messages: client.chat.completions.create(model="m", messages=messages).choices[0].message.content or ""


LIBRARIES = {"http.client": with_http_client, "openai": with_openai}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("library", choices=LIBRARIES)
    parser.add_argument("--vcrpy", help="a cassette of vcrpy's, which is recorded if it is not there")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        if options.vcrpy:
            import vcr

            # Without the body, vcrpy would give any question the next response. Its bytes are the fastest to compare.
            recorder = vcr.VCR(record_mode="none", match_on=["method", "uri", "raw_body"])
            if not os.path.exists(options.vcrpy):
                recorder = vcr.VCR(record_mode="all", match_on=["method"])
            stack.enter_context(recorder.use_cassette(options.vcrpy))
        ask = LIBRARIES[options.library]()
        for line in sys.stdin:
            messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": json.loads(line)["input"]}]
            print(json.dumps({"output": ask(messages)}), flush=True)


if __name__ == "__main__":
    main()
