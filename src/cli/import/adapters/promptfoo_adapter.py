"""Runs a promptfoo provider as an evalgate `command` target, or an assertion as a `command` check.

Arguments: `provider` and FILE[:FUNCTION], or an assertion's type and its value; then options in JSON.
"""

from __future__ import annotations

import asyncio
import importlib.util
import inspect
import json
import math
import os
import re
import sys
import textwrap
import traceback
from typing import Any, Callable

Json = dict[str, Any]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def fill(template: str, prefix: str, values: Json, is_json: bool) -> str:
    def value(mark: re.Match[str]) -> str:
        text = mark[1] or as_text(values.get(mark[2], ""))
        return json.dumps(text)[1:-1] if is_json else text

    return re.sub(r"\{\{(\{\{ *[\w.]+ *\}\})\}\}|\{\{ *" + prefix + r"\.(\w+) *\}\}", value, template)


def load_dotenv() -> None:
    setting = r"""(?m)^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\n]*))"""
    with open(".env", encoding="utf-8-sig") as file:
        for name, double, single, bare in re.findall(setting, file.read()):
            os.environ.setdefault(name, double.replace(r"\n", "\n") or single or bare.strip())


def defined(reference: str, usual_name: str) -> Callable[..., Any]:
    file, _, name = reference.removeprefix("file://").partition(":")
    sys.path.insert(0, os.path.dirname(os.path.abspath(file)))
    spec = importlib.util.spec_from_file_location("promptfoo_user_code", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name or usual_name)


def compiled(code: str) -> Callable[..., Any]:
    if code.startswith("file://"):
        return defined(code, "get_assert")
    names: Json = {"json": json}
    body = code if "\n" in code else f"return {code}"
    exec("def main(output, context):\n" + textwrap.indent(body, "    "), names)
    return names["main"]


def awaited(result: Any) -> Any:
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def provide(reference: str, options: Json, variables: Json) -> tuple[int, str]:
    prompt = fill(options["prompt"], "input", variables, options.get("isChat", False))
    config = json.loads(fill(json.dumps(options.get("config", {})), "env", dict(os.environ), True))
    call = defined(reference, "call_api")
    result = awaited(call(prompt, {"config": {"basePath": os.getcwd(), **config}}, {"vars": variables}))
    output = result.get("output")
    reply = {"output": None if output is None else as_text(output), "error": result.get("error")}
    if options.get("tells"):
        # A reply has no other place for what the assertions must know of it.
        told = {"isJson": not isinstance(output, str), "metadata": result.get("metadata")}
        reply["contexts"] = [{"id": "promptfoo", "text": json.dumps(told)}]
    return 0, json.dumps(reply)


def output_of(line: Json, is_json: bool) -> Any:
    calls = [
        {"type": "function", "function": {"name": call["name"], "arguments": as_text(call["arguments"])}}
        for call in line["tool_calls"]
    ]
    if calls:
        return {"role": "assistant", "content": line["output"], "tool_calls": calls} if line["output"] else calls
    try:
        return json.loads(line["output"]) if is_json else line["output"]
    except ValueError:
        return line["output"]


def verdict(result: Any, threshold: float | None) -> tuple[bool, str]:
    if isinstance(result, str):
        result = json.loads(result.lower() if result.lower() in ("true", "false") else result)
    if isinstance(result, bool):
        return result, f"it returned {result}"
    if isinstance(result, (int, float)) and math.isfinite(result):
        return result > 0 if threshold is None else result >= threshold, f"it returned {result}"
    grade = result if isinstance(result, dict) else vars(result)
    holds = grade["pass"] if "pass" in grade else grade["pass_"]
    return grade["score"] >= (-math.inf if threshold is None else threshold) and holds is True, grade["reason"]


def check(kind: str, code: str, options: Json, line: Json, variables: Json) -> tuple[int, str]:
    told = next((json.loads(it["text"]) for it in line["contexts"] if it["id"] == "promptfoo"), {})
    output = output_of(line, told.get("isJson", options.get("isJson", False)))
    known = {"config": options.get("config"), "metadata": told.get("metadata")}
    context = {name: value for name, value in known.items() if value is not None}
    context["providerResponse"] = {"output": output, "metadata": told.get("metadata")}
    context |= {"vars": variables, "test": {"vars": variables, "metadata": line["metadata"] or {}}}
    test = compiled(code)
    try:
        holds, reason = verdict(awaited(test(output, context)), options.get("threshold"))
    except Exception as error:
        return 1, f"it raised {error!r}"
    return int(holds == kind.startswith("not-")), reason


def main() -> int:
    role, value, options = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
    line = json.loads(sys.stdin.buffer.read())
    variables = line["input"] if isinstance(line["input"], dict) else line["metadata"]
    # Whatever the user's code prints must not be taken for the reply.
    reply, sys.stdout = sys.stdout.buffer, sys.stderr
    os.chdir(options["folder"])
    if os.path.isfile(".env"):
        load_dotenv()
    code, said = provide(value, options, variables) if role == "provider" else check(role, value, options, line, variables)
    reply.write(said.encode())
    return code


try:
    code = main()
except (Exception, SystemExit):
    # Exit code 2 is a case error, where 0 or 1 would be a verdict.
    traceback.print_exc()
    code = 2
sys.exit(code)
