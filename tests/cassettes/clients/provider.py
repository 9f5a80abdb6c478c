"""A provider on the loopback with OpenAI's two APIs and Anthropic's. No two of its answers are alike.

It takes the key to require as its argument, and prints its address.
"""

import gzip
import itertools
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
# A whole response, and the events that stream it.
Answer = tuple[Json, list[Json]]

numbers = itertools.count()


def chat(pieces: list[str]) -> Answer:
    head = {"id": "chat", "created": 1, "model": "m"}
    message = {"role": "assistant", "content": "".join(pieces)}
    choices = [{"index": 0, "delta": {"content": piece}} for piece in pieces]
    choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
    whole = {"index": 0, "message": message, "finish_reason": "stop"}
    events = [{**head, "object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    return {**head, "object": "chat.completion", "choices": [whole]}, events


def responses(pieces: list[str]) -> Answer:
    text = {"type": "output_text", "text": "".join(pieces), "annotations": []}
    item = {"type": "message", "id": "item", "role": "assistant", "status": "completed", "content": [text]}
    whole = {"id": "response", "object": "response", "created_at": 1, "model": "m", "status": "completed", "output": [item]}
    place = {"item_id": "item", "output_index": 0, "content_index": 0}
    events = [{"type": "response.output_text.delta", **place, "delta": piece} for piece in pieces]
    events.append({"type": "response.completed", "response": whole})
    return whole, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def messages(pieces: list[str]) -> Answer:
    usage = {"input_tokens": 1, "output_tokens": len(pieces)}
    head = {"id": "message", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    events = [
        {"type": "message_start", "message": {**head, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}} for piece in pieces),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    return {**head, "content": [{"type": "text", "text": "".join(pieces)}], "stop_reason": "end_turn"}, events


APIS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}


class Provider(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        key = self.headers["x-api-key"] or self.headers.get("authorization", "").removeprefix("Bearer ")
        if key != sys.argv[1]:
            return self.send_error(401)
        api = APIS[self.path]
        whole, events = api(["Grüße, ", "answer ", str(next(numbers))])
        if not request.get("stream"):
            body = gzip.compress(json.dumps(whole, ensure_ascii=False).encode())
            return self.send({"content-type": "application/json", "content-encoding": "gzip"}, [body])
        lines = [f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events]
        if api is chat:
            lines.append("data: [DONE]\n\n")
        else:
            lines = [f"event: {event['type']}\n{line}" for event, line in zip(events, lines)]
        self.send({"content-type": "text/event-stream"}, [line.encode() for line in lines])

    def send(self, headers: dict[str, str], chunks: list[bytes]) -> None:
        self.send_response(200)
        for name, value in {**headers, "transfer-encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [*chunks, b""]:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))


server = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
