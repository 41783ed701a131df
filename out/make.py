"""Redraw the gallery, from the commands in its README."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from treeviz.cli.run import run

GALLERY = Path(__file__).resolve().parent


def commands() -> list[list[str]]:
    text = (GALLERY / "README.md").read_text("utf-8")
    return [shlex.split(line) for line in re.findall(r"^    treeviz (.*)", text, re.MULTILINE)]


def take_screenshot(chromium: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 960}, device_scale_factor=1.5)
        page.goto((GALLERY / "explorer.html").as_uri())
        page.fill("#query", "X12")
        page.keyboard.press("Enter")
        page.click('[data-link="#node=4"]')
        page.keyboard.press("0")
        page.screenshot(path=GALLERY / "explorer.png")


if __name__ == "__main__":
    os.chdir(GALLERY.parent)
    if any(run([*command, "--quiet"]) for command in commands()):
        sys.exit(1)
    if chromium := shutil.which("chromium"):
        take_screenshot(chromium)
    else:
        print("explorer.png is as it was: taking it needs chromium on PATH")
