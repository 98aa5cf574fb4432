"""The character model: training, scoring, writing and inspecting."""

import itertools
import math
import subprocess
import unicodedata

import numpy as np
import pytest
from safetensors.numpy import load_file

from support import PROGRAM, run, run_json

VERSE = "río 山水 ёж 🙂 <b>\n"
SMALL = ("--recipe=char-lm", "--set=lstm1.hidden=32", "--set=embedding1.width=8")


def train(folder, text, *flags, **options):
    (folder / "a.txt").write_text(text, **{"encoding": "utf-8"} | options)
    (result,) = run_json("train", folder / "a.txt", "-o", folder / "model", *SMALL, *flags)
    return result, folder / "model"


@pytest.fixture(scope="module")
def verse(tmp_path_factory):
    return train(tmp_path_factory.mktemp("verse"), VERSE * 1000, "--precision=fp32")[1]


def test_it_continues_a_text_in_any_script(verse):
    written = run(
        "generate", verse, "--input=río 山", f"--length={2 * len(VERSE) - 5}", "--temperature=0"
    )
    assert written.stdout == 2 * VERSE


def test_a_seed_repeats_a_text_and_none_does_not(verse):
    def write(*flags):
        return run("generate", verse, "--temperature=5", "--length=200", *flags).stdout

    assert write("--seed=1") == write("--seed=1") != write("--seed=2")
    assert write() != write()
    assert len(write()) == 200
    assert set(write()) <= set(VERSE)
    (result,) = run_json("generate", verse, "--temperature=5", "--length=200")
    assert result["text"] == write(f"--seed={result['seed']}")


def test_it_streams(verse):
    command = [PROGRAM, "generate", verse, f"--length={10**14}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert len(process.stdout.read(1000)) == 1000
        process.stdout.close()
        assert process.wait(30) != 0


def test_the_loss_is_that_of_the_lstms_equations(verse, tmp_path):
    tensors = load_file(verse)
    alphabet = tensors["characters"].tobytes().decode()
    text = "río ёж? 山水\n"
    tokens = [alphabet.find(one) + 1 for one in "\n" + text]
    h, c, loss = np.zeros(32), np.zeros(32), 0
    for token, following in itertools.pairwise(tokens):
        a = (
            tensors["embedding1.table"][token] @ tensors["lstm1.input_weights"]
            + tensors["lstm1.bias"][0]
        )
        a += h @ tensors["lstm1.recurrent_weights"]
        i, f, _, o = np.split(1 / (1 + np.exp(-a)), 4)
        c = f * c + i * np.tanh(a[64:96])
        h = o * np.tanh(c)
        logits = h @ tensors["dense1.weights"] + tensors["dense1.bias"][0]
        loss += np.logaddexp.reduce(logits) - logits[following]
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    (scores,) = run_json("eval", verse, tmp_path / "a.txt")
    assert scores["loss"] == pytest.approx(loss / len(text), rel=1e-4)
    assert (scores["characters"], scores["unknown_characters"]) == (len(text), 1)


def test_it_cannot_see_the_character_that_it_predicts(tmp_path):
    text = "".join(np.random.default_rng(0).choice([*"abcd"], 20_000))
    result, _ = train(tmp_path, text, "--test-fraction=0.2")
    assert result["test"]["loss"] == pytest.approx(math.log(4), abs=0.02)


def test_the_state_is_carried_past_the_truncation(tmp_path):
    result, _ = train(tmp_path, "aaab" * 2000, "--set=truncation=2", "--epochs=3")
    assert result["history"][-1]["loss"] < 0.1


def test_line_ends_a_mark_and_composition_change_nothing(tmp_path):
    clean = train(tmp_path, VERSE * 50, "--epochs=1")[1].read_bytes()
    text = unicodedata.normalize("NFD", VERSE * 50)
    assert (
        train(tmp_path, text, "--epochs=1", encoding="utf-8-sig", newline="\r\n")[1].read_bytes()
        == clean
    )


@pytest.mark.parametrize(
    ("contents", "flag", "words"),
    [
        (b"", "--seed=1", "there is no text"),
        (b"one\ncaf\xe9", "--seed=1", "a.txt:2: "),
        (b"abc" * 50, "--set=lstm1.bidirectional=true", "none of them bidirectional"),
        (b"abc" * 50, "--label=a", "--label does not apply to a language model"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, contents, flag, words):
    (tmp_path / "a.txt").write_bytes(contents)
    assert (
        words
        in run("train", tmp_path / "a.txt", "-o", tmp_path / "m", *SMALL, flag, status=1).stderr
    )


def test_inspect_colours_the_passage_by_any_unit(verse, tmp_path, tab):
    run("inspect", verse, "--input", 2 * VERSE, "-o", tmp_path / "a.html")
    tab.goto((tmp_path / "a.html").as_uri())
    assert tab.text_content("#text") == 2 * VERSE.replace("\n", "↵\n")

    def colours(unit):
        tab.select_option("#unit", unit)
        return tab.eval_on_selector_all("#text span", "all => all.map(one => one.style.background)")

    assert colours("3") != colours("4")
    (found,) = run_json("inspect", verse, "--input", VERSE)
    assert (found["tokens"], np.shape(found["layers"][0]["c"])) == ([*VERSE], (len(VERSE), 32))
