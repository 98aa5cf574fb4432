"""Encoders from a stand-in for Hugging Face on loopback, and one real one."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import gatework
from support import GOLDEN, SAMPLE, run, run_json

COMMIT = "1" * 40


class Hub(BaseHTTPRequestHandler):
    """As the real one, it sends weights to a store at another address, and small files itself."""

    def answer(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers["Authorization"]))
        is_store = self.path.startswith("/store/")
        name = self.path.split("/", 2 if is_store else 5)[-1]
        path = GOLDEN / hub.folder / name
        if not (is_store or self.path.startswith("/owner/tiny/")):
            return self.reply(401, {})
        if not path.is_file():
            return self.reply(404, {"X-Error-Code": hub.absence} if hub.absence else {})
        body = path.read_bytes()
        if is_store:
            return self.reply(200, {"Content-Length": len(body)}, hub.spoil(body))
        if name.endswith(".safetensors"):
            about = {
                "X-Linked-Etag": f'"{hashlib.sha256(body).hexdigest()}"',
                "X-Linked-Size": len(body),
            }
            return self.reply(
                302, about | {"Location": f"http://localhost:{hub.server_port}/store/{name}"}
            )
        tag = hashlib.sha1(b"blob %d\0%s" % (len(body), body)).hexdigest()
        return self.reply(200, {"ETag": f'W/"{tag}"', "Content-Length": len(body)}, body)

    do_GET = do_HEAD = answer

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in ({"X-Repo-Commit": self.server.commit} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        vars(server).update(
            requests=[], folder="tiny-distilbert", commit=COMMIT, spoil=lambda body: body
        )
        server.absence = "EntryNotFound"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGINGFACE_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("no_proxy", "*")
        yield server
        server.shutdown()


def train(tmp_path, name="owner/tiny", **options):
    flags = ["--recipe=encoder-forest", "--set=learner.kind=lda", "--encoder", name]
    return run("train", SAMPLE, *flags, "-o", tmp_path / "model", **options)


def test_a_download_fills_the_standard_cache_and_is_not_repeated(hub, tmp_path):
    train(tmp_path, HF_TOKEN="secret\n")
    cache = tmp_path / "home/hub/models--owner--tiny"
    assert (cache / "refs/main").read_text() == COMMIT
    weights = cache / "snapshots" / COMMIT / "2_Dense/model.safetensors"
    assert (
        os.readlink(weights) == f"../../../blobs/{hashlib.sha256(weights.read_bytes()).hexdigest()}"
    )
    tokens = {path.startswith("/store/"): token for _, path, token in hub.requests}
    assert tokens == {False: "Bearer secret", True: None}

    hub.requests.clear()
    assert f"revision = '{COMMIT}'" in run_json("info", tmp_path / "model")[0]["recipe"]
    train(tmp_path)
    assert hub.requests == []


def test_a_model_fetches_its_own_revision_and_refuses_other_files(hub, tmp_path):
    train(tmp_path)
    hub.requests.clear()
    predict = ["predict", tmp_path / "model", "--input=cure"]
    run(*predict, HF_HUB_CACHE=tmp_path / "second")
    assert all(COMMIT in path or "/store/" in path for _, path, _ in hub.requests)
    hub.folder = "tiny-bert"
    said = run(*predict, status=1, HF_HUB_CACHE=tmp_path / "third").stderr
    assert "not those" in said
    assert f"'owner/tiny' at {COMMIT}" in said


@pytest.mark.parametrize(
    ("spoil", "words"), [(lambda body: body[:999], "failed"), (lambda body: body[::-1], "damaged")]
)
def test_a_spoiled_download_leaves_no_part_of_itself(hub, tmp_path, spoil, words):
    hub.spoil = spoil
    assert words in train(tmp_path, status=1).stderr
    kept = {path.read_bytes() for path in (tmp_path / "home").rglob("blobs/*")}
    assert kept <= {path.read_bytes() for path in (GOLDEN / hub.folder).rglob("*.*")}
    hub.spoil = lambda body: body
    train(tmp_path)


def test_only_the_hub_itself_can_say_for_good_that_a_file_is_absent(hub, tmp_path):
    hub.absence = "RepoNotFound"
    assert "404" in train(tmp_path, status=1).stderr
    hub.absence = ""
    train(tmp_path)
    assert "sentence_bert_config.json" in train(tmp_path, status=1, HF_HUB_OFFLINE=1).stderr
    hub.absence = "EntryNotFound"
    train(tmp_path)
    train(tmp_path, HF_HUB_OFFLINE=1)


def test_wrong_names_and_answers_get_clear_errors(hub, tmp_path):
    assert "HF_HUB_OFFLINE" in train(tmp_path, status=1, HF_HUB_OFFLINE=1).stderr
    assert "no such folder" in train(tmp_path, "../tiny", status=1).stderr
    assert hub.requests == []
    assert "HF_TOKEN" in train(tmp_path, "owner/other", status=1).stderr
    hub.commit = "../../outside"
    assert "no commit" in train(tmp_path, status=1).stderr


@pytest.mark.skipif("GATEWORK_DOWNLOADS" not in os.environ, reason="GATEWORK_DOWNLOADS is not set")
def test_a_real_encoder_tells_topics_apart_in_words_that_it_was_not_shown():
    texts = ["heavy rain", "snow and wind", "a sunny day", "late goal", "tennis final", "the match"]
    labels = 3 * ["weather"] + 3 * ["sport"]
    classifier = gatework.Classifier("encoder-forest", learner__kind="ridge", valid_fraction=0)
    classifier.fit(texts, labels)
    assert list(classifier.predict(["a thunderstorm", "basketball championship"])) == [
        "weather",
        "sport",
    ]
