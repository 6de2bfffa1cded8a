"""Headless Chromium without a network, for reading reports as a user would."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--window-size=1280,900",
]


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.downloads = downloads
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.driver.set_network_conditions(offline=True, latency=0, throughput=0)

    def devtools(self, method, **parameters):
        return self.driver.execute_cdp_cmd(method, parameters)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def wait_until(self, condition):
        return WebDriverWait(self.driver, 120, poll_frequency=0.05).until(lambda _: condition())

    def settle(self):
        """Waits for every chart, and fails on anything in the console."""
        self.wait_until(lambda: not self.all("[aria-busy]"))
        assert self.driver.get_log("browser") == []
        assert self.all("figure") and self.all("figure") == self.all("figure:has(.plot > :is(svg, canvas))")

    def open(self, path):
        self.driver.get(path.as_uri())
        self.settle()
        return self

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector, within=None):
        script = (
            "return [...(arguments[1] ?? document).querySelectorAll(arguments[0])].map((e) => e.textContent)"
        )
        return self.run(script, selector, within)

    def titled(self, selector, title):
        return next(
            each for each in self.all(selector) if each.get_attribute("textContent").startswith(title)
        )

    def figure(self, title):
        return self.titled("figure", title)

    def cells(self, section):
        """The shown rows of the first table of the section with this title."""
        script = """const rows = arguments[0].querySelector('tbody').querySelectorAll('tr:not(.detail)');
            return [...rows].map((row) => [...row.cells].map((cell) => cell.innerText))"""
        return self.run(script, self.titled("section", section))

    def choose(self, label, choice):
        Select(self.titled("label", label).find_element(By.TAG_NAME, "select")).select_by_visible_text(choice)
        self.settle()

    def marks(self, figure, kind):
        """A figure's marks of one kind ("symbol" or "line"), without those of axes and legends."""
        return self.figure(figure).find_elements(By.CSS_SELECTOR, f".mark-{kind}.role-mark > *")

    def hover(self, target):
        """The tooltip that appears with the pointer on an element."""
        self.run("arguments[0].scrollIntoView({block: 'center'})", target)
        webdriver.ActionChains(self.driver, duration=0).move_to_element(target).perform()
        return self.wait_until(lambda: self.texts(".tooltip:not([hidden])"))[0]
