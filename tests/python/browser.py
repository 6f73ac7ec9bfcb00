"""The explorer's page in Debian's Chromium, worked by keyboard."""

import contextlib
import shutil

from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--no-sandbox",  # Which root cannot have.
    "--window-size=1440,900",
    "--disable-background-networking",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser(contextlib.AbstractContextManager):
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(
            options, webdriver.ChromeService(shutil.which("chromedriver"))
        )
        self.downloads = downloads

    def __exit__(self, *exception):
        self.driver.quit()

    def until(self, condition):
        return WebDriverWait(self.driver, 120, poll_frequency=0.01).until(lambda _: condition())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def settle(self):
        self.until(lambda: self.find("main").get_attribute("aria-busy") == "false")
        return self.find("#status").text

    def visit(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        return self.settle()

    def fill(self, **fields):
        for name, text in fields.items():
            field = self.find(f"[name={name}]")
            if field.tag_name == "select":
                field.send_keys(Keys.HOME)
                for _ in range(self.values(f"[name={name}] option", "value").index(text)):
                    field.send_keys(Keys.DOWN)
            else:
                field.clear()
                field.send_keys(text)

    def ask(self, **fields):
        """Gives what the page then says."""
        self.fill(**fields)
        self.find("[name=from]").send_keys(Keys.ENTER)
        return self.settle()

    def open(self, vertex):
        elements = self.driver.find_elements("css selector", ".vertex")
        self.driver.execute_script("arguments[0].focus()", elements[self.vertices().index(vertex)])
        webdriver.ActionChains(self.driver).send_keys(Keys.ENTER).perform()
        return self.settle()

    def values(self, selector, name="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])"
        return self.driver.execute_script(script, selector, name)

    def vertices(self):
        return self.values(".vertex > title")

    def column(self, name):
        return self.values(f"td:nth-child({self.values('th').index(name) + 1})")

    def save(self, button, name):
        self.find(button).send_keys(Keys.ENTER)
        file = self.downloads / name
        self.until(lambda: file.exists() and file.stat().st_size)
        saved = file.read_bytes()
        file.unlink()
        return saved

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]
