"""Two browsers, each as a function that lists the faults of a page at one size."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import websocket
from playwright.sync_api import sync_playwright

FAULTS = (Path(__file__).parent / "faults.js").read_text("utf-8")
HEIGHT = 900
# Widths, and the smallest readable text in a figure, in pixels. A4 is 174 mm within its margins.
VIEWS = {
    "laptop": (1366, {"print": False, "smallest": 11}),
    "phone": (390, {"print": False, "smallest": 9.75}),
    "A4": (658, {"print": True, "smallest": 8}),
}


@contextmanager
def chromium(_):
    program = shutil.which("chromium")
    if not program and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(offline=True)

        def run(path, width, script):
            page.set_viewport_size({"width": width, "height": HEIGHT})
            page.goto(path.as_uri())
            return page.evaluate(script)

        yield run


@contextmanager
def firefox(profile):
    """Drive an ordinary Firefox, which Playwright cannot, by WebDriver BiDi."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not installed")
    # As on a phone, scroll bars take no room.
    (profile / "user.js").write_text('user_pref("ui.useOverlayScrollbars", 1);')
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "log.txt"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            address = f"{_address_in(log, process)}/session"
            with closing(websocket.create_connection(address, 120, suppress_origin=True)) as socket:
                yield _bidi_runner(socket)
        finally:
            process.terminate()


def _address_in(log, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on (ws://\S+)\n", log.read_text()):
            return found[1]
        time.sleep(0.1)
    pytest.fail(f"Firefox did not start: {log.read_text()}")


def _bidi_runner(socket):
    def send(method, **params):
        socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    send("session.new", capabilities={})
    tab = {"context": send("browsingContext.create", type="tab")["context"]}

    def run(path, width, script):
        send("browsingContext.setViewport", **tab, viewport={"width": width, "height": HEIGHT})
        send("browsingContext.navigate", **tab, url=path.as_uri(), wait="complete")
        answer = send("script.evaluate", expression=script, target=tab, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]["value"]

    return run


@pytest.fixture(scope="module", params=[chromium, firefox])
def faults_of(request, tmp_path_factory):
    """Give a function from a page's path to its faults in every view."""
    with request.param(tmp_path_factory.mktemp("profile")) as run:

        def faults(path):
            found = []
            for view, (width, options) in VIEWS.items():
                script = f"({FAULTS})({json.dumps(options)}).then(JSON.stringify)"
                found += [f"{view}, {fault}" for fault in json.loads(run(path, width, script))]
            return found

        yield faults
