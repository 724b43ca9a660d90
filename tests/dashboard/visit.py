"""Keeps a page open in Chromium. For each line of input, a selector and a text in JSON, it prints
the time at which the page has that text there."""

import contextlib
import json
import shutil
import sys
import time

FLAGS = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]


@contextlib.contextmanager
def page(url):
    from playwright.sync_api import sync_playwright  # Only `make test-full` installs it.

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        opened = browser.new_page(viewport={"width": 1200, "height": 900})
        opened.goto(url)
        yield opened


if __name__ == "__main__":
    with page(sys.argv[1]) as opened:
        for selector, text in map(json.loads, sys.stdin):
            deadline = time.monotonic() + 60
            while text not in "".join(opened.locator(selector).all_text_contents()):
                assert time.monotonic() < deadline, opened.inner_text("main")
                time.sleep(0.05)
            print(time.time(), flush=True)
