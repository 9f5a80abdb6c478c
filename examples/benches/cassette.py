"""Times a replay beside a bare loopback server and vcrpy, in one run.

    cargo build --release
    python3 -m venv /tmp/cassette && /tmp/cassette/bin/pip install openai vcrpy
    /tmp/cassette/bin/python examples/benches/cassette.py target/release/evalgate

One client sends 8 requests for each of 100 cases, one at a time. Each side is a whole process, and
evalgate's also loads the suite, scores the replies and compares them with a baseline. It is an error
if a side gets a wrong reply, or if a figure misses its limit.
"""

import argparse
import itertools
import json
import socketserver
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from cassette_client import LIBRARIES
from timing import Run, measure, summary

CLIENT = [sys.executable, str(Path(__file__).resolve().with_name("cassette_client.py"))]
CASES, DRAWS = 100, 8
MOST_TIMES_BARE = 1.5
LEAST_TIMES_VCRPY = 10
MOST_BYTES = 2_000_000
MOST_TIMES_FOR_TEN = 12
ANSWER = "Refunds take 14 days, and go back to the card that paid. " * 10
NUMBERS = itertools.count()

Side = Callable[[], Run]


class Provider(socketserver.StreamRequestHandler):
    """Does the least that a server can: it parses no JSON, and answers in one write."""

    disable_nagle_algorithm = True

    def handle(self) -> None:
        while self.rfile.readline():
            length = 0
            while (line := self.rfile.readline()).strip():
                if line[:15].lower() == b"content-length:":
                    length = int(line[15:])
            request = self.rfile.read(length)
            start = request.rindex(b"Question ")
            content = b"%s %sDraw %d." % (request[start : start + 15], ANSWER.encode(), next(NUMBERS))
            body = b'{"choices":[{"index":0,"message":{"role":"assistant","content":"%s"}}]}' % content
            head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n" % len(body)
            self.wfile.write(head + body)


def questions(cases: int) -> list[str]:
    return [f"Question {case:05}?" for case in range(cases)]


def alone(folder: Path, variables: dict[str, str], *arguments: str) -> Side:
    """The client without evalgate."""
    asked = [question for question in questions(CASES) for _ in range(DRAWS)]
    (folder / "asked.jsonl").write_text("".join(json.dumps({"input": it}) + "\n" for it in asked))

    def side() -> Run:
        run = measure(["sh", "-c", 'exec "$@" <asked.jsonl', "sh", *CLIENT, *arguments], folder, variables)
        if [json.loads(line)["output"][:15] for line in run.printed.splitlines()] != asked:
            sys.exit(f"{arguments} got wrong replies")
        return run

    return side


def recorded(build: Path, folder: Path, variables: dict[str, str], library: str, cases: int) -> Side:
    """Records a cassette and a baseline, and returns their replay."""
    folder.mkdir()
    suite = {
        "target": {"command": {"argv": [*CLIENT, library], "persistent": True, "reply": "json"}},
        "cassette": {"services": ["openai"]},
        "run": {"repeats": DRAWS, "concurrency": 1},
        "metrics": {"contains": 1},
        "cases": [{"id": f"c{at}", "input": it, "expected": it} for at, it in enumerate(questions(cases))],
    }
    (folder / "bench.yaml").write_text(json.dumps(suite, indent=1))
    command, cache = [str(build), "run", "bench.yaml"], {"EVALGATE_CACHE_DIR": str(folder / "cache"), "CI": ""}
    measure([*command, "--cassette", "record", "--accept"], folder, variables | cache)

    def side() -> Run:
        run = measure(command, folder, cache)
        if f"{cases * DRAWS:,} requests replayed, 0 requests sent" not in run.printed:
            sys.exit(f"not every request was replayed:\n{run.printed}")
        return run

    return side


def in_turns(sides: dict[str, Side], rounds: int) -> dict[str, Run]:
    """The sides take turns, so that other work on the machine slows each alike."""
    runs = [[side() for side in sides.values()] for _ in range(rounds)]
    return dict(zip(sides, map(summary, zip(*runs))))


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a replay beside a bare server and vcrpy.")
    parser.add_argument("build", type=lambda it: Path(it).resolve(), help="a build of the binary")
    parser.add_argument("--clients", nargs="+", choices=LIBRARIES, default=list(LIBRARIES))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--vcrpy-rounds", type=int, default=1, help="each takes far longer; 0 leaves vcrpy out")
    options = parser.parse_args()

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Provider)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_address[1]}/v1"
    variables = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "unused", "no_proxy": "127.0.0.1"}
    missed = list[str]()

    def check(figure: str, holds: bool) -> None:
        print(figure if holds else f"{figure}, which misses its limit", flush=True)
        missed.extend([] if holds else [figure])

    for library in options.clients:
        with tempfile.TemporaryDirectory() as name:
            root = Path(name)
            sides = {
                "bare server": alone(root, variables, library),
                "replay": recorded(options.build, root / "one", variables, library, CASES),
                "replay, ten times the cases": recorded(options.build, root / "ten", variables, library, 10 * CASES),
            }
            runs = in_turns(sides, options.rounds)
            if options.vcrpy_rounds:
                vcrpy = alone(root, variables, library, "--vcrpy", "vcrpy.yaml")
                vcrpy()
                sent = next(NUMBERS)
                runs |= in_turns({"vcrpy": vcrpy}, options.vcrpy_rounds)
                if next(NUMBERS) != sent + 1:
                    sys.exit("vcrpy sent requests that it should have replayed")
                print(f"\nvcrpy's cassette has {(root / 'vcrpy.yaml').stat().st_size:,} bytes")
            size = sum(it.stat().st_size for it in (root / "one/cassettes").rglob("*") if it.is_file())

        print(f"\n| {library} | Wall time | CPU time | Peak memory |\n" + "| --- " * 4 + "|")
        for title, run in runs.items():
            print(f"| {title} | {run.cells(3)} |")
        bare, replay, ten, *slow = (run.wall for run in runs.values())
        check(f"\nA replay takes {replay / bare:.2f} times as long as the bare server", replay <= MOST_TIMES_BARE * bare)
        for wall in slow:
            check(f"It is {wall / replay:.1f} times as fast as vcrpy", wall >= LEAST_TIMES_VCRPY * replay)
        check(f"Ten times the cases take {ten / replay:.1f} times as long", ten <= MOST_TIMES_FOR_TEN * replay)
        check(f"The cassette has {size:,} bytes", size < MOST_BYTES)
    if missed:
        sys.exit(f"{len(missed)} of the figures missed a limit")


if __name__ == "__main__":
    main()
