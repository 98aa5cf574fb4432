import contextlib
import json
import math
import os
import random
import re
import select
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import ROWS, SAMPLE, run, run_json, serving

EXAMPLES = [{"title": row["title"], "text": row["text"]} for row in ROWS]


def chances(predictions):
    return [one["probabilities"]["real"] for one in predictions]


@pytest.fixture(scope="module")
def server(model):
    with serving(model("default")) as running:
        yield running


@pytest.mark.parametrize(
    "recipe", ["default", "average", "tfidf-pa", "bert-head", "encoder-forest", "blend"]
)
def test_many_clients_at_once_get_the_scores_of_predict(model, recipe):
    expected = chances(run_json("predict", model(recipe), SAMPLE))
    with serving(model(recipe), "--threads=3") as server, ThreadPoolExecutor(16) as pool:
        answers = pool.map(
            lambda at: server.predict({"texts": EXAMPLES[at : at + 2]}), range(0, 300, 2)
        )
        assert chances(one for pair in answers for one in pair) == pytest.approx(expected, abs=1e-6)


def test_texts_and_explanations_are_the_objects_that_predict_prints(server, model):
    text = "Cafe\u0301 ☕ says: the SECRET cure"
    assert server.predict({"texts": [text]}) == run_json(
        "predict", model("default"), "--input", text
    )
    assert server.predict({"text": {"TEXT": text, "title": None}}) == server.predict({"text": text})
    assert server.predict({"texts": []}) == []
    assert "warning" in server.predict({"text": ""})[0]
    explained = server.predict({"texts": [text], "explain": True})
    assert explained == run_json("predict", model("default"), "--input", text, "--explain")
    words = explained[0]["explanation"]["words"]
    assert [text[word["start"] : word["end"]] for word in words] == [word["text"] for word in words]
    assert words[0]["text"] == "Cafe\u0301"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("", 400, "not JSON"),
        ('{"texts": ["a"]} x', 400, "not JSON"),
        (b'{"texts": ["\xff"]}', 400, "UTF-8"),
        ('{"texts": ["\\ud800"]}', 400, "UTF-8"),
        ("[" * 100_000, 400, "texts"),
        ({}, 400, "texts"),
        ({"texts": "one"}, 400, "texts"),
        ({"texts": [1]}, 400, "string"),
        ({"texts": [["a"]]}, 400, "string"),
        ({"texts": [{"text": {}}]}, 400, "string"),
        ({"texts": [{"body": "a"}]}, 400, "'body'"),
        ({"texts": ["a"], "explain": "yes"}, 400, "explain"),
        ({"texts": ["a"] * 1025}, 413, "1,024"),
        ({"texts": ["a" * (9 << 20)]}, 413, "8 MiB"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_wrong_body_gets_a_json_error(server, body, status, words):
    assert words in server.predict(body, status)


def test_the_limits_hold_for_chunks_and_not_below(server):
    assert "8 MiB" in server.predict((b" " * (1 << 20) for _ in range(9)), 413)
    assert len(server.predict(iter([b'{"texts":', b" " * (7 << 20), b'["a"]}']))) == 1
    assert len(server.predict({"texts": ["a"] * 1024})) == 1024
    response, _ = server.ask("POST", "/api/predict", **{"Content-Length": str(1 << 40)})
    assert response.status == 413


def test_routes_methods_and_hosts(server):
    assert json.loads(server.ask("GET", "/healthz")[1]) == {"status": "ok"}
    assert server.ask("GET", "/missing")[0].status == 404
    assert server.ask("GET", "/api/predict")[0].getheader("Allow") == "POST"
    assert server.ask("POST", "/", "{}")[0].status == 415
    assert "default-src 'none'" in server.ask("HEAD", "/")[0].getheader("Content-Security-Policy")
    for host, status in [("localhost:1", 200), ("[::1]:1", 200), ("127.0.0.1.example.com", 403)]:
        assert server.ask("GET", "/", Host=host)[0].status == status


def test_a_model_that_cannot_be_explained_says_so(model):
    with serving(model("bert-head")) as server:
        assert "cannot be explained" in server.predict({"text": "a", "explain": True}, 422)


def test_a_port_in_use_is_named(server, model):
    said = run("serve", model("default"), "--port", server.port, status=1).stderr
    assert f"port {server.port} is in use" in said


def test_idle_clients_cannot_take_every_connection(model):
    few_files = ["prlimit", "--nofile=200"]
    with serving(model("tfidf-pa"), before=few_files) as server, contextlib.ExitStack() as stack:
        for _ in range(400):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port))).send(b"GET /")
        connection = server.connect()
        connection.timeout = 5  # the idle ones would hold on for twice that
        connection.request("GET", "/healthz")
        assert connection.getresponse().status == 200


def test_dropped_and_broken_requests_harm_no_other(server):
    body = json.dumps({"texts": EXAMPLES[:3]}).encode()
    request = b"POST /api/predict HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
    expected = server.predict({"texts": EXAMPLES[:3]})
    chance = random.Random(1)
    for _ in range(150):
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            cut = request[: chance.choice([len(request), chance.randrange(len(request))])]
            client.sendall(cut + chance.choice([b"", chance.randbytes(9)]))
        assert server.predict(body) == expected


@contextlib.contextmanager
def requests_sent(server, body, count):
    """Gives connections that have each sent the body, and closes them at the end."""
    with contextlib.ExitStack() as stack:
        connections = [
            stack.enter_context(contextlib.closing(server.connect())) for _ in range(count)
        ]
        for connection in connections:
            connection.request("POST", "/api/predict", json.dumps(body))
        yield connections


def have_answers(connections):
    poll = select.poll()
    for connection in connections:
        poll.register(connection.sock, select.POLLIN)
    return len(poll.poll(0))


ARTICLE = " ".join(row["text"] for row in ROWS)[:7000]
HEAVY = {"texts": [ARTICLE[:2500]] * 1024, "explain": True}


@pytest.mark.parametrize("threads", [1, 2])
def test_small_requests_pass_large_ones_whose_work_ends_when_their_clients_go(model, threads):
    with serving(model("default"), f"--threads={threads}") as server:
        expected = server.predict({"text": "a cure"})
        with requests_sent(server, HEAVY, 3) as large:
            for _ in range(5):
                assert server.predict({"text": "a cure"}) == expected
            assert have_answers(large) == 0
        server.process.terminate()
        server.process.wait(15)  # what is left of their work would take minutes


def test_long_texts_leave_a_core_to_other_requests(model):
    book = {"text": ARTICLE * 80, "explain": True}
    with serving(model("default"), "--threads=2") as server, requests_sent(server, book, 3) as long:
        for _ in range(5):
            server.predict({"text": "a cure"})
        assert have_answers(long) == 0


@pytest.mark.parametrize("explain", [False, True])
def test_a_request_of_many_slices_has_every_answer_in_order(server, explain):
    texts = [row["text"] * (1 if explain else 20) for row in ROWS[: 12 if explain else 150]]
    alone = [server.predict({"text": text})[0] for text in texts]
    together = server.predict({"texts": texts, "explain": explain})
    assert chances(together) == pytest.approx(chances(alone), abs=1e-6)


@pytest.mark.parametrize("recipe", ["default", "tfidf-pa"])
def test_a_client_that_closes_only_its_sending_half_gets_a_quick_answer(model, recipe):
    with serving(model(recipe), "--threads=2") as server:
        # The server is held still, so that it finds the request and the closing together.
        server.process.send_signal(signal.SIGSTOP)
        with requests_sent(server, {"text": "a cure"}, 5) as connections:
            for connection in connections:
                connection.sock.shutdown(socket.SHUT_WR)
            server.process.send_signal(signal.SIGCONT)
            assert [connection.getresponse().status for connection in connections] == [200] * 5


def test_a_full_queue_answers_503_and_sigterm_finishes_the_rest(model):
    with serving(model("default"), "--threads=1") as server, contextlib.ExitStack() as stack:
        # One long text holds the one worker for some seconds, whatever the build's speed.
        start = time.perf_counter()
        server.predict({"text": ARTICLE * 20, "explain": True})
        count = min(math.ceil(80 / (time.perf_counter() - start)), 1150)
        connections = [
            stack.enter_context(contextlib.closing(server.connect())) for _ in range(1100)
        ]
        for connection in connections:
            connection.connect()
        slow = {"text": ARTICLE * count, "explain": True}
        connections[0].request("POST", "/api/predict", json.dumps(slow))
        time.sleep(0.5)
        for connection in connections[1:]:
            connection.request("POST", "/api/predict", '{"text": "a cure"}')
        assert server.ask("GET", "/healthz")[0].status == 200
        time.sleep(0.1)
        server.process.terminate()
        statuses = [connection.getresponse().status for connection in connections]
        assert (statuses[0], statuses.count(200), statuses.count(503)) == (200, 1025, 75)
        stack.close()
        server.process.wait(60)


@pytest.mark.skipif("GATEWORK_STRESS" not in os.environ, reason="scripts/stress runs it")
def test_stress_gives_no_wrong_answer_and_leaves_memory_flat(model):
    small = model("default", "--set=lstm1.hidden=16")
    expected = chances(run_json("predict", small, SAMPLE))
    bodies = [json.dumps({"text": example}).encode() for example in EXAMPLES]

    def client(seed):
        chance = random.Random(seed)
        connection = server.connect()
        for _ in range(313):
            row, fate = chance.randrange(300), chance.random()
            cut = bodies[row][: chance.randrange(len(bodies[row]))]
            length = {"Content-Length": str(len(bodies[row]))} if fate < 0.02 else {}
            connection.request("POST", "/api/predict", cut if fate < 0.06 else bodies[row], length)
            if fate < 0.02 or fate > 0.98:  # dropped within the request, or before its answer
                connection.close()
                continue
            response = connection.getresponse()
            answer = json.load(response)
            assert response.status == (400 if fate < 0.06 else 200)
            assert fate < 0.06 or abs(chances(answer["predictions"])[0] - expected[row]) < 1e-6
        connection.close()

    with serving(small) as server, ThreadPoolExecutor(64) as pool:
        kilobytes = []
        for turn in range(5):
            list(pool.map(client, range(64 * turn, 64 * turn + 64)))
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            kilobytes.append(int(re.search(r"VmRSS:\s*(\d+)", status)[1]))
        print("resident kB after each 20,000 requests:", kilobytes)
        assert kilobytes[-1] < 1.15 * kilobytes[2]
