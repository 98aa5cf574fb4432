"""The first model files of each task still open, and give what they gave when they were written."""

import json

import pytest

from support import GOLDEN, run, run_json


@pytest.mark.parametrize(
    ("task", "command", "numbers_of"),
    [
        ("forecast", "predict", lambda line: [line[key]["y"] for key in ("low", "values", "high")]),
        ("sequences", "predict", lambda line: [line["probabilities"]["b"]]),
        ("language", "eval", lambda line: [line["loss"]]),
    ],
)
def test_a_stored_model_gives_its_answers_unless_it_is_damaged(task, command, numbers_of, tmp_path):
    model, rows = GOLDEN / f"task_{task}.safetensors", GOLDEN / "task_rows.csv"
    found = [number for line in run_json(command, model, rows) for number in numbers_of(line)]
    expected = json.loads((GOLDEN / "task_answers.json").read_text())[task]
    assert found == pytest.approx(expected, rel=1e-4)
    assert run_json("info", model)[0]["task"] == task
    (tmp_path / "cut").write_bytes(model.read_bytes()[:-20])
    assert "cut off" in run(command, tmp_path / "cut", rows, status=1).stderr
