"""Calls a promptfoo provider that is written in Python, as an evalgate `command` target.

Arguments: the folder of the promptfoo config, FILE[:FUNCTION], the provider's config as JSON, and the prompt.
"""

import asyncio
import importlib.util
import inspect
import json
import os
import re
import sys


def fill(template: str, values: dict[str, object], prefix: str, is_json: bool) -> str:
    def value(mark: re.Match[str]) -> str:
        found = values.get(mark[1], "")
        text = found if isinstance(found, str) else json.dumps(found)
        return json.dumps(text)[1:-1] if is_json else text

    return re.sub(r"\{\{ *" + prefix + r"\.(\w+) *\}\}", value, template)


def main() -> None:
    folder, provider, config, prompt = sys.argv[1:]
    file, _, function = provider.partition(":")
    variables = json.loads(sys.stdin.buffer.read())["input"]
    # Whatever the provider prints must not be taken for the reply.
    reply, sys.stdout = sys.stdout, sys.stderr

    os.chdir(folder)
    sys.path.insert(0, os.path.dirname(os.path.abspath(file)))
    spec = importlib.util.spec_from_file_location("promptfoo_user_provider", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    result = getattr(module, function or "call_api")(
        fill(prompt, variables, "input", prompt.startswith('[{"role"')),
        {"config": json.loads(fill(config, dict(os.environ), "env", True))},
        {"vars": variables},
    )
    if inspect.iscoroutine(result):
        result = asyncio.run(result)
    output = result.get("output")
    text = output if output is None or isinstance(output, str) else json.dumps(output, separators=(",", ":"))
    json.dump({"output": text, "error": result.get("error")}, reply)


main()
