"""One small way to drive a page in Chromium (Playwright) and in Firefox (Marionette, since Playwright cannot)."""

import warnings
from contextlib import contextmanager

from tests.support.needs import need_module

CATCH_ERRORS = "() => { window.trouble = []; addEventListener('error', (event) => trouble.push(event.message)); }"


class ChromiumTab:
    def __init__(self, browser):
        self.page = browser.new_page()

    def open(self, path):
        self.page.goto(path.as_uri())

    def run(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def click(self, selector):
        self.page.click(selector)

    def keys(self, text):
        """Real key presses, with \\t for Tab and \\n for Enter."""
        for key in text:
            self.page.keyboard.press({"\t": "Tab", "\n": "Enter"}.get(key, key))


class FirefoxTab:
    def __init__(self, session):
        self.session = session

    def open(self, path):
        self.session.navigate(path.as_uri())

    def run(self, function, argument=None):
        return self.session.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def click(self, selector):
        self.session.find_element("css selector", selector).click()

    def keys(self, text):
        webdriver_keys = str.maketrans({"\t": "\ue004", "\n": "\ue006"})
        self.session.actions.sequence("key", "keyboard").send_keys(text.translate(webdriver_keys)).perform()


@contextmanager
def firefox(program, folder):
    with warnings.catch_warnings(action="ignore"):  # Mozilla's launcher leaves files to the garbage collector
        driver = need_module("marionette_driver.marionette")
        session = driver.Marionette(
            bin=program, port=0, headless=True, gecko_log=str(folder / "log"), workspace=str(folder)
        )
        session.start_session()
    yield FirefoxTab(session)
    with warnings.catch_warnings(action="ignore"):
        session.cleanup()
