"""The machine's own Chromium, for the tests of the marking page and of JupyterLab."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The address bar's menus are web pages too, and took half of these tests' time.
_ADDRESS_BAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"
# Our list replaces Playwright's, of which these keep its events reliable.
_UNSTEADY = "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding"
_ARGUMENTS = [
    f"--disable-features={_ADDRESS_BAR},{_UNSTEADY},MediaRouter",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # it reaches no other machine
]


@contextmanager
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_ARGUMENTS)
