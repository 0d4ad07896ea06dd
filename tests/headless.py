"""Drives headless Chromium over the WebDriver protocol, for the tests of the pages."""

import json
import os
import re
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1280,1000",
]


class Browser:
    def __init__(self, port, capabilities):
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self._url = f"http://127.0.0.1:{port}/session"
        started = self.call("", {"capabilities": {"alwaysMatch": capabilities}})
        self._url += f"/{started['sessionId']}"

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, method=method)
        with self._opener.open(request, timeout=120) as response:
            return json.load(response)["value"]

    def open(self, path):
        self.call("/url", {"url": path.resolve().as_uri()})

    def run(self, script, *arguments):
        return self.call("/execute/sync", {"script": script, "args": arguments})

    def find(self, selector):
        """Waits for the element to appear."""
        (element,) = self.call("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{element}"

    def click(self, selector):
        self.call(f"{self.find(selector)}/click", {})

    def type(self, selector, text):
        self.call(f"{self.find(selector)}/value", {"text": text})

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def complaints(self):
        """Script errors, and anything that the page's security policy had to block."""
        return [entry["message"] for entry in self.call("/se/log", {"type": "browser"})]


@contextmanager
def chromium(profile):
    names = ("chromium", "chromium-browser", "google-chrome")
    binary, driver = (
        next(filter(None, map(shutil.which, names)), None),
        shutil.which("chromedriver"),
    )
    if not binary or not driver:
        pytest.skip("needs chromium and chromedriver on PATH")
    flags = [*FLAGS, f"--user-data-dir={profile}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    capabilities = {
        "goog:chromeOptions": {"binary": binary, "args": flags},
        "goog:loggingPrefs": {"browser": "ALL"},
        "timeouts": {"implicit": 30_000},
    }
    with subprocess.Popen([driver, "--port=0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            started = (re.search(r"successfully on port (\d+)", line) for line in process.stdout)
            browser = Browser(next(filter(None, started))[1], capabilities)
            try:
                yield browser
            finally:
                browser.call("", method="DELETE")
        finally:
            process.terminate()
