"""The choice of device in the server, in Python and under MPI, with the emulated card."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import gatework
from support import PROGRAM, SAMPLE, run_json, serving

MODULE = PROGRAM.parent / "libemulated_cuda.so"
pytestmark = pytest.mark.skipif(not MODULE.exists(), reason="the emulated card is not built")
SMALL = ("--set=embedding1.width=8", "--set=lstm1.hidden=12")


@pytest.fixture
def log(monkeypatch, tmp_path):
    """It exists once CUDA has been loaded."""
    monkeypatch.setenv("PYTHONPATH", str(Path(gatework.__file__).parents[1]))
    monkeypatch.setenv("GATEWORK_CUDA_MODULE", str(MODULE))
    monkeypatch.setenv("GATEWORK_EMULATION_LOG", str(tmp_path / "log"))
    return tmp_path / "log"


def in_python(code, path):
    """A process of its own, since one loads only one CUDA module."""
    command = [sys.executable, "-c", f"import sys, gatework\n{code}", path]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)


def test_the_server_starts_cuda_only_for_a_model_that_can_use_it(model, log):
    for path, uses_card in [(model("tfidf-svm"), False), (model("default", *SMALL), True)]:
        with serving(path) as server:
            assert len(server.predict({"text": "Council budget vote"})) == 1
        assert log.exists() == uses_card


def test_the_server_warns_of_a_card_that_is_taken_and_starts(model, log):
    command = [PROGRAM, "serve", model("default", *SMALL), "--port=0"]
    environment = os.environ | {"GATEWORK_EMULATED_CARD": "taken"}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=environment) as process:
        started = process.stdout.readline()
        process.terminate()
        assert "warning: using the CPU" in process.communicate(timeout=60)[1]
    assert started.startswith("serving")


def test_python_keeps_small_jobs_and_tfidf_off_the_card(model, log):
    fit = "gatework.Classifier(epochs=1).fit(['good day', 'bad day'] * 20, [0, 1] * 20)"
    in_python(f"{fit}; gatework.Classifier.load(sys.argv[1])", model("tfidf-svm"))
    assert not log.exists()


def test_python_warns_of_a_card_that_is_taken_unless_it_was_asked_for(model, log, monkeypatch):
    path = model("default", *SMALL)
    monkeypatch.setenv("GATEWORK_EMULATED_CARD", "taken")
    done = in_python("print(len(gatework.Classifier.load(sys.argv[1]).predict(['a vote'])))", path)
    assert done.stdout == "1\n"
    assert "RuntimeWarning: using the CPU" in done.stderr
    with pytest.raises(subprocess.CalledProcessError) as failure:
        in_python("gatework.Classifier.load(sys.argv[1], device='cuda')", path)
    assert "compute mode" in failure.value.stderr


def test_all_ranks_use_the_cpu_if_one_has_no_card(log, tmp_path):
    # A pipe counts as a large job, and each rank needs its own.
    rank = '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || export GATEWORK_EMULATED_CARD=taken; cat "$0" | "$@"'
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2", "sh", "-c", rank]
    train = ["train", "-", *SMALL, "--epochs=1", "-o", tmp_path / "m"]
    (report,) = run_json(*train, before=[*mpirun, SAMPLE])
    assert report["device"] == "cpu"
    assert "work kernel" in log.read_text()
