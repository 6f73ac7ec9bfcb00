"""Times the explorer's page in Chromium, from Enter to a drawn path, on 10 million transfers."""

import argparse
import statistics
import subprocess
import time

import numpy as np
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

import hopwave

ACCOUNTS, TRANSFERS = 1_000_000, 10_000_000
FLAGS = [
    "--headless",
    "--no-sandbox",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
IS_SETTLED = "return document.querySelector('main').ariaBusy === 'false'"
AFTER_A_FRAME = "requestAnimationFrame(() => setTimeout(arguments[0]))"


def seconds_to_draw(browser: webdriver.Remote, url: str, target: int) -> float:
    """The time includes the driver's own calls."""
    wait = WebDriverWait(browser, 60, poll_frequency=0.005)
    browser.get("about:blank")
    browser.get(url)
    wait.until(lambda _: browser.execute_script(IS_SETTLED))
    browser.find_element("name", "from").send_keys("0")
    field = browser.find_element("name", "to")
    field.send_keys(str(target))
    start = time.perf_counter()
    field.send_keys(Keys.ENTER)
    wait.until(lambda _: browser.execute_script(IS_SETTLED))
    browser.execute_async_script(AFTER_A_FRAME)
    return time.perf_counter() - start


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    random = np.random.default_rng(0)
    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    with hopwave.connect() as client:
        edges = random.integers(ACCOUNTS, size=(2, TRANSFERS))
        graph = client.load(
            "g", edges, edge_columns={"amount": random.integers(2000, size=TRANSFERS)}
        )
        words = ["hopwave", "explore", "--server", client.address]
        with (
            subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as explorer,
            webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver")) as browser,
        ):
            try:
                assert explorer.stdout is not None
                url = explorer.stdout.readline().split()[-1] + "#ask=best&where=amount>=500"
                times = []
                for target in random.integers(ACCOUNTS, size=15).tolist():
                    times.append(seconds_to_draw(browser, url, target))
                    hops = graph.reach(0, target, where=[("amount", ">=", 500)]).hops[0]
                    assert len(browser.find_elements("css selector", ".edge")) == hops > 0
            finally:
                explorer.terminate()
    print(f"median {statistics.median(times):.3f} s, longest {max(times):.3f} s")


if __name__ == "__main__":
    main()
