import os
import shutil

import pytest
from click.testing import CliRunner

from tests.support.needs import need, need_module

pytest_plugins = ["tests.support.engines"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("SCORECARD_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"CI skips nothing, but: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def run():
    """The command line. The result has `exit_code`, `stdout`, `stderr` and `output`; a traceback fails the test."""
    from scorecard.cli import main

    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def demo():
    from scorecard.pipeline import build_demo

    return build_demo()


@pytest.fixture(scope="session")
def demo_folder(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    demo.save(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    need_module("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser
        browser.close()
