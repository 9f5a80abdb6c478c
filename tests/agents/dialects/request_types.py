"""Says of each request in a JSONL file whether it has the type that its vendor's SDK declares.

pydantic checks an `Iterable` only when it is read, and passes over unknown keys, so the types are walked here.
"""

import json
import sys
import types
import typing
from pathlib import Path
from typing import Any

import typing_extensions as ext
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

REQUESTS = {
    "chat": CompletionCreateParamsNonStreaming,
    "responses": ResponseCreateParamsNonStreaming,
    "anthropic": MessageCreateParamsNonStreaming,
}
# Gemini and DeepSeek add these to OpenAI's types, and demand them back.
EXTENSIONS = {"extra_content", "reasoning_content"}


def has_keys(value: dict[str, Any], kind: Any) -> bool:
    hints = ext.get_type_hints(kind, include_extras=True)
    required = {key for key, hint in hints.items() if ext.get_origin(hint) is ext.Required}
    given = value.keys() - EXTENSIONS
    return required <= given <= hints.keys() and all(conforms(value[key], hints[key]) for key in given)


def conforms(value: Any, kind: Any) -> bool:
    origin, arguments = ext.get_origin(kind), ext.get_args(kind)
    if origin in (ext.Required, ext.NotRequired, ext.Annotated):
        return conforms(value, arguments[0])
    if origin in (typing.Union, types.UnionType):
        return any(conforms(value, one) for one in arguments)
    if origin in (typing.Literal, ext.Literal):
        return value in arguments
    if ext.is_typeddict(kind):
        return isinstance(value, dict) and has_keys(value, kind)
    if origin is dict:
        return isinstance(value, dict) and all(conforms(one, arguments[1]) for one in value.values())
    if origin is not None:
        return isinstance(value, list) and all(conforms(one, arguments[0]) for one in value)
    return isinstance(value, (int, float) if kind is float else kind)


for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    request = json.loads(line)
    print("valid" if conforms(request["body"], REQUESTS[request["api"]]) else "invalid")
