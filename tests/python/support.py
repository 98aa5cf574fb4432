"""Runs the program, and its server, as a user would."""

import contextlib
import csv
import http.client
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GATEWORK_PROGRAM", ROOT / "build/bin/gatework")).resolve()
SAMPLE = ROOT / "data/sample.csv"
GOLDEN = ROOT / "tests/golden"

with SAMPLE.open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))


def run(*arguments, status=0, before=(), **environment):
    done = subprocess.run(
        [*before, PROGRAM, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    return done


def run_json(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]


class Server:
    def __init__(self, process):
        self.process = process
        started = json.loads(process.stdout.readline())
        self.url, self.port = started["url"], started["port"]

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def ask(self, method, path, body=None, **headers):
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response, response.read()

    def predict(self, body, status=200):
        encoded = json.dumps(body) if isinstance(body, dict) else body
        response, answer = self.ask("POST", "/api/predict", encoded)
        assert response.status == status, answer
        return json.loads(answer)["predictions" if status == 200 else "error"]


@contextlib.contextmanager
def serving(model, *flags, before=()):
    command = [*before, PROGRAM, "serve", model, "--port=0", "--json", "--quiet", *flags]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
            said = process.communicate(timeout=60)
    # Nothing that a client sent is logged, and no sanitizer has spoken.
    assert (process.returncode, *said) == (0, "", "")
