"""Notebook 05's pad and upload button, in real JupyterLab in headless Chromium."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

from digit_recognizer.handwriting import samples

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "05_your_own_handwriting.ipynb"
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def lab(tmp_path):
    """The address of the notebook, in a JupyterLab that has no settings of the user's."""
    shutil.copy(NOTEBOOK, tmp_path)
    for name, values in SETTINGS.items():
        file = tmp_path / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    token = secrets.token_hex()
    folders = {f"JUPYTER_{n.upper()}_DIR": str(tmp_path / n) for n in ("config", "data", "runtime")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    environment = os.environ | folders | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            deadline = time.monotonic() + 60
            while not list(tmp_path.glob("runtime/jpserver-*-open.html")):
                assert time.monotonic() < deadline
                time.sleep(0.2)
            info = json.loads(next(tmp_path.glob("runtime/jpserver-*.json")).read_text())
            yield f"http://127.0.0.1:{info['port']}/lab/tree/{NOTEBOOK.name}?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def page():
    names = "chromium", "chromium-browser", "google-chrome"
    chromium = next(filter(None, map(shutil.which, names)), None)
    assert chromium, "This test needs Chromium or Chrome on the PATH."
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 1200, "height": 1000}, has_touch=True)
        browser.close()


def test_drawing_and_uploading(lab, page, tmp_path):
    outside = []
    page.route(
        lambda url: urlparse(url).hostname != "127.0.0.1",
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    expect.set_options(timeout=90_000)
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'",
        timeout=90_000,
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    pad = page.locator(".digit-pad")
    verdict, canvas = pad.get_by_role("status").first, pad.locator("canvas")
    expect(verdict).to_have_text("Draw a digit")
    canvas.hover()
    corner = canvas.bounding_box()

    def at(points):
        return [{"x": corner["x"] + x, "y": corner["y"] + y} for x, y in points]

    def with_mouse(*points):
        page.mouse.move(**at(points)[0])
        page.mouse.down()
        for point in at(points)[1:]:
            page.mouse.move(**point, steps=5)
        page.mouse.up()

    def with_finger(*points):
        screen = page.context.new_cdp_session(page)
        kinds = ["touchStart"] + ["touchMove"] * (len(points) - 1)
        for kind, point in zip(kinds, at(points), strict=True):
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    likely = re.compile(r"^(9\d|100)\.\d%")
    with_mouse((250, 50), (205, 210))
    expect(verdict).to_have_text("Read as 1")
    expect(pad.locator("output").nth(1)).to_have_text(likely)
    with_mouse((140, 52), (250, 50))
    expect(verdict).to_have_text("Read as 7")
    expect(pad.locator("output").nth(7)).to_have_text(likely)
    page.screenshot(path=tmp_path / "pad.png")

    pad.get_by_role("button", name="Clear").click()
    expect(verdict).to_have_text("Draw a digit")
    expect(pad.locator("output")).to_have_text(["0.0%"] * 10)
    corner = canvas.bounding_box()
    with_finger((180, 40), (165, 90), (150, 140), (200, 140), (260, 140))
    with_finger((225, 70), (222, 140), (220, 220))
    expect(verdict).to_have_text("Read as 4")

    samples.photograph(samples.write("2027")).save(photo := tmp_path / "<b>mine.jpg")
    with page.expect_file_chooser() as chooser:
        page.locator("button.widget-upload").click()
    chooser.value.set_files(photo)
    expect(page.get_by_text("<b>mine.jpg: 2027")).to_be_visible()
    assert outside == []
