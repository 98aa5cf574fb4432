import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from safetensors.numpy import load_file

from support import PROGRAM, SAMPLE, run, run_json

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
SMALL = ["--set=embedding1.width=16", "--set=lstm1.hidden=12", "--device=cpu"]


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_give_the_losses_and_the_weights_of_one_process(tmp_path, ranks):
    # An epoch is one step, so the history has the loss of each.
    train = ["train", SAMPLE, *SMALL, "--epochs=20", "--batch-size=240", "--precision=fp32", "-o"]
    (alone,) = run_json(*train, tmp_path / "alone")
    (together,) = run_json(*train, tmp_path / "together", before=[*MPIRUN, "-n", str(ranks)])
    for key in ("loss", "valid_loss", "tokens"):
        ours, theirs = ([epoch[key] for epoch in one["history"]] for one in (together, alone))
        assert ours == pytest.approx(theirs, rel=1e-4)
    assert len(alone["history"]) == 20
    expected = load_file(tmp_path / "alone")
    for name, values in load_file(tmp_path / "together").items():
        assert name == "checksum" or np.allclose(values, expected[name], rtol=0, atol=1e-3)


def test_a_batch_may_have_fewer_rows_than_there_are_ranks(tmp_path):
    train = [
        "train",
        SAMPLE,
        "--recipe=average",
        "--epochs=1",
        "--batch-size=1",
        "-o",
        tmp_path / "m",
    ]
    losses = [
        run_json(*train, before=before)[0]["history"][0]["loss"]
        for before in ([], [*MPIRUN, "-n", "2"])
    ]
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)


def test_ranks_with_different_data_stop(tmp_path):
    other = tmp_path / "other.csv"
    other.write_text(SAMPLE.read_text().replace("cure", "curse", 1))
    flags = [*SMALL, "-o", str(tmp_path / "model")]
    first = [*MPIRUN, "-n", "1", PROGRAM, "train", SAMPLE, *flags, ":", "-n", "1"]
    said = run("train", other, *flags, status=1, before=first).stderr
    assert "ranks 0 and 1 have different data" in said
    assert not (tmp_path / "model").exists()


def test_killing_a_rank_ends_the_job_and_resume_finishes_it(tmp_path):
    job = [*MPIRUN, "-n", "2"]
    train = ["train", SAMPLE, *SMALL, "--recipe=bilstm", "--epochs=600", "--quiet", "-o"]
    with subprocess.Popen([*job, PROGRAM, *train, tmp_path / "killed"]) as launcher:
        while not (tmp_path / "killed.checkpoint").exists():
            assert launcher.poll() is None
            time.sleep(0.005)
        with open(f"/proc/{launcher.pid}/task/{launcher.pid}/children") as children:
            os.kill(int(children.read().split()[-1]), signal.SIGKILL)
        assert launcher.wait(30) != 0
    assert not (tmp_path / "killed").exists()
    assert "afresh" not in run(*train, tmp_path / "killed", "--resume", before=job).stderr
    run(*train, tmp_path / "whole", before=job)
    assert (tmp_path / "killed").read_bytes() == (tmp_path / "whole").read_bytes()


def test_without_mpi_it_refuses_to_be_one_of_several(tmp_path):
    bare = shutil.copy(PROGRAM, tmp_path)
    place = {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
    command = [bare, "train", SAMPLE, "-o", tmp_path / "model"]
    done = subprocess.run(command, env=place, capture_output=True, text=True)
    assert (done.returncode, "without MPI" in done.stderr) == (1, True)
