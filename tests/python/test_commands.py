"""compare, profile, inspect and streaming, from the command line."""

import json
import os
import random
import selectors
import subprocess

import pytest

from support import GOLDEN, PROGRAM, ROWS, SAMPLE, run, run_json


def test_compare_scores_each_recipe_as_train_would_and_saves_the_winner(tmp_path):
    best = tmp_path / "best"
    found = run_json("compare", SAMPLE, "--epochs=1", "-o", best, "--report", tmp_path / "a.html")[
        0
    ]
    results = {result["name"]: result for result in found["results"]}
    recipes = ["average", "bilstm", "default", "stacked-lstm", "tfidf-pa", "tfidf-svm"]
    assert [*results] == ["majority", *recipes, "blend"]
    assert results["majority"]["accuracy"] == 0.5
    alone = run_json("train", SAMPLE, "--recipe=average", "--epochs=1", "-o", tmp_path / "one")[0]
    assert results["average"]["accuracy"] == alone["test"]["accuracy"]
    assert results["average"]["bytes"] == (tmp_path / "one").stat().st_size
    winner = results[found["winner"]]
    assert winner["valid_accuracy"] == max(result["valid_accuracy"] for result in results.values())
    assert run_json("info", best)[0]["name"] == found["winner"]
    assert "tfidf-svm" in (tmp_path / "a.html").read_text()


def test_compare_goes_on_past_a_recipe_that_fails_and_refuses_what_cannot_work(tmp_path):
    flags = ["--recipes=bilstm,tfidf-svm,encoder-forest", "--encoder", tmp_path / "missing"]
    found = run_json("compare", SAMPLE, *flags)[0]
    assert [result["name"] for result in found["results"]] == ["majority", "bilstm", "tfidf-svm"]
    assert "encoder-forest is left out" in found["failures"][0]
    assert "only once" in run("compare", "-", status=1).stderr
    assert "lstm9" in run("compare", SAMPLE, "--set=lstm9.hidden=2", status=1).stderr
    assert run("compare", tmp_path / "none.csv", status=1).stderr.count("cannot open") == 1


def test_the_forest_recipe_reports_its_leaderboard_and_three_scatter_plots(tmp_path):
    flags = ["--recipe=encoder-forest", "--encoder", GOLDEN / "tiny-distilbert"]
    found = run_json("train", SAMPLE, *flags, "-o", tmp_path / "m", "--report", tmp_path / "a.html")
    best = found[0]["leaderboard"][0]["name"]
    assert f"kind = '{best}'" in run_json("info", tmp_path / "m")[0]["recipe"]
    assert (tmp_path / "a.html").read_text().count(" faint") == 3 * 2
    assert (
        "cannot be explained"
        in run("predict", tmp_path / "m", "--input=a", "--explain", status=1).stderr
    )
    assert "no LSTM" in run("inspect", tmp_path / "m", "--input=a", status=1).stderr


def test_profile_has_every_phase_on_both_schedules_and_a_trace(tmp_path):
    trace = tmp_path / "trace.json"
    fused, stepwise = run_json("profile", SAMPLE, "--recipe=bilstm", "--trace", trace)[0]["results"]
    common = {"input projection", "weight gradients", "optimiser", "data", "parameters"}
    assert {phase["phase"] for phase in fused["phases"]} >= common | {"recurrence", "BPTT"}
    assert {phase["phase"] for phase in stepwise["phases"]} >= common | {
        "recurrence, gates",
        "BPTT, products",
    }
    events = json.loads(trace.read_text())["traceEvents"]
    traced = sum(event["dur"] for event in events if event["ph"] == "X" and event["tid"] == 1)
    assert traced / 1e6 == pytest.approx(
        sum(phase["seconds"] for phase in fused["phases"]), rel=1e-3
    )
    (tmp_path / "mine.json").write_text("{}")
    assert (
        "not a trace" in run("profile", SAMPLE, "--trace", tmp_path / "mine.json", status=1).stderr
    )


def test_explain_on_a_file_gives_the_verdicts_of_predict(model):
    explained = run_json("predict", model("tfidf-svm"), SAMPLE, "--explain")
    assert all(one.pop("explanation")["words"] for one in explained)
    assert explained == run_json("predict", model("tfidf-svm"), SAMPLE)


@pytest.mark.parametrize(
    ("header", "row", "flags"),
    [
        ("title,text\n", "Secret,cure\n", []),
        ("", '{"text": "cure"}\n', []),
        ("", "cure\n", ["--lines"]),
    ],
)
def test_predict_answers_a_pipe_as_its_rows_arrive(model, header, row, flags):
    command = [PROGRAM, "predict", model("default"), "-", "--quiet", *flags]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        waiting = selectors.DefaultSelector()
        waiting.register(process.stdout, selectors.EVENT_READ)
        process.stdin.write(header.encode())
        for _ in range(3):
            process.stdin.write(row.encode())
            if not waiting.select(20):
                process.kill()
            assert process.stdout.readline().startswith(b"fake\t")
        process.stdin.close()


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "rows.jsonl"
    chance = random.Random(1)
    rows = (row | {"title": f"word{chance.randrange(30_000)}"} for row in ROWS * 40)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("recipe", ["average", "tfidf-svm"])
def test_scratch_files_give_the_same_results_and_leave_nothing(large_file, tmp_path, recipe):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    on_disk = {"GATEWORK_HEAP_MIB": 0, "TMPDIR": scratch}
    train = ["train", large_file, f"--recipe={recipe}", "--epochs=1", "-o"]
    run(*train, tmp_path / "heap")
    run(*train, tmp_path / "disk", **on_disk)
    assert (tmp_path / "heap").read_bytes() == (tmp_path / "disk").read_bytes()
    assert run_json("explore", large_file) == run_json("explore", large_file, **on_disk)
    assert os.listdir(scratch) == []
    said = run(*train, tmp_path / "full", status=1, before=["prlimit", "--fsize=100000"], **on_disk)
    assert "cannot make a scratch file" in said.stderr
    assert "TMPDIR" in said.stderr


def test_export_refuses_lstms_that_are_not_a_plain_stack(tmp_path):
    lstm = '[[layers]]\nkind = "lstm"\nhidden = 4\n'
    for between, status in [('"dropout"\nrate = 0.1', 0), ('"relu"', 1)]:
        (tmp_path / "own.toml").write_text(
            f'[[layers]]\nkind = "embedding"\nwidth = 4\n{lstm}all_steps = true\n'
            f"[[layers]]\nkind = {between}\n{lstm}"
        )
        run("train", SAMPLE, "--recipe", tmp_path / "own.toml", "--epochs=1", "-o", tmp_path / "m")
        said = run("export", tmp_path / "m", "-o", tmp_path / "lstm.safetensors", status=status)
    assert "between them" in said.stderr
