import functools
import resource

import pytest
from playwright.sync_api import sync_playwright

from support import GOLDEN, SAMPLE, run

_, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 4096), most_files))


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """Gives the file of a recipe that was trained on the sample."""

    @functools.cache
    def train(recipe, *flags):
        path = tmp_path_factory.mktemp("model") / "model.safetensors"
        if recipe in ("bert-head", "encoder-forest"):
            flags += (f"--encoder={GOLDEN / 'tiny-bert'}",)
        command = (
            ["compare", "--recipes=blend"] if recipe == "blend" else ["train", f"--recipe={recipe}"]
        )
        run(*command, SAMPLE, "--epochs=3", "-o", path, *flags)
        return path

    return train


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def tab(browser):
    """Fails the test if the page has an error, runs an alert or fetches from elsewhere."""
    context = browser.new_context()
    faults = []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )

    context.on("page", watch)
    context.on(
        "request",
        lambda sent: sent.url.startswith(("file:", "http://127.0.0.1:")) or faults.append(sent.url),
    )
    yield context.new_page()
    context.close()
    assert faults == []
