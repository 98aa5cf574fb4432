"""`gatework serve` beside Flask under gunicorn, with wrk on the same cores."""

import json
import os
import pickle
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from safetensors.numpy import load_file

import with_gatework
import with_sklearn
from race import Trial, race
from tables import read_sources
from with_gatework import Training

HERE = Path(__file__).parent


def ask(url: str, body: str) -> float:
    request = urllib.request.Request(url, body.encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as response:
        return float(json.load(response)["predictions"][0]["probabilities"]["real"])


@contextmanager
def started(command: list[str]) -> Iterator[str]:
    """Gives the API's address. PORT in the command stands for a free one."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/api/predict"
    command = [part.replace("PORT", str(port)) for part in command]
    with subprocess.Popen(command, cwd=HERE, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                try:
                    ask(url, '{"texts": ["ready"]}')
                    break
                except OSError:
                    time.sleep(0.2)
            yield url
        finally:
            process.terminate()


def milliseconds_each(name: str, url: str, bodies: Path, connections: int) -> float:
    script = str(HERE / "post.lua")
    command = ["wrk", "-t1", f"-c{connections}", "-d4", "--timeout=10", "-s", script, url]
    output = subprocess.check_output(command, env=os.environ | {"BODIES": str(bodies)})
    found = json.loads(output.splitlines()[-1])
    if found["errors"] > 0:
        raise SystemExit(f"{name} gave {found['errors']} errors")
    figures = "{rate:.0f} a second, p50 {p50:.2f} ms, p99 {p99:.2f} ms".format(**found)
    print(f"  {name}: {figures}")
    return float(1000 / found["rate"])


def serve(trial: Trial) -> None:
    race_serving(trial, trial.isot)


def race_serving(trial: Trial, sources: list[str]) -> None:
    lines = [json.dumps({"texts": [text]}) for text in read_sources(sources)["joined"]]
    lines = [lines[at * 997 % len(lines)] for at in range(len(lines))]
    bodies = trial.folder / "bodies"
    bodies.write_text("\n".join(lines))
    for recipe in ("tfidf-pa", "bilstm"):
        flags = [f"--recipe={recipe}", "--epochs=1", "--precision=fp32"]  # as the peer is
        training = Training(sources, trial.folder / recipe, flags)
        training.process_seconds()
        is_linear = recipe == "tfidf-pa"
        peer = with_sklearn.fit_tfidf_pa(sources) if is_linear else load_file(training.model)
        (trial.folder / "peer").write_bytes(pickle.dumps(peer))
        program = str(with_gatework.PROGRAMS / "gatework")
        gunicorn = [sys.executable, "-m", "gunicorn", "--bind=127.0.0.1:PORT", "--log-level=error"]
        gunicorn += [f"--workers={trial.threads}", f"with_flask:create('{trial.folder / 'peer'}')"]
        with (
            started(
                [program, "serve", str(training.model), "--port=PORT", "--device=cpu", "-q"]
            ) as ours,
            started(gunicorn) as theirs,
        ):
            if (
                not is_linear
                and max(abs(ask(ours, one) - ask(theirs, one)) for one in lines[:50]) > 1e-4
            ):
                raise SystemExit("the two servers give different scores")
            race(
                f"serving {recipe} over 32 connections, milliseconds a request",
                partial(milliseconds_each, "gatework", ours, bodies, 32),
                {"Flask": partial(milliseconds_each, "Flask", theirs, bodies, 32)},
                trial.rounds,
            )
