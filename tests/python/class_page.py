"""class_page.py PAGE MARKUP: uses the page of tests/cli/class_page.rs as an instructor would."""

import pathlib
import shutil
import sys

from playwright.sync_api import sync_playwright

path, markup = sys.argv[1:]
with sync_playwright() as playwright:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(pathlib.Path(path).as_uri())

    def column(index):
        rows = "[...document.querySelectorAll('#students > tbody:not([hidden])')]"
        return page.evaluate(f"{rows}.map((body) => body.rows[0].cells[{index}].textContent.trim())")

    assert page.locator("#students > thead th").all_text_contents() == [
        "Student",
        "Status",
        "Late",
        "valid_key",
        "Score",
    ]
    assert page.locator("#shown").text_content() == "3000 of 3000"
    costs = page.locator(".cards b").all_text_contents()
    assert costs == ["9990 points", "5000 points"], costs

    for first, last in [("0 / 10", "10 / 10"), ("10 / 10", "0 / 10")]:
        page.click("#students > thead th:last-child button")
        scores = column(4)
        assert (scores[0], scores[-2], scores[-1]) == (first, last, "no mark")

    page.fill("#filter", "KEY-TOO-LONG student")
    assert set(column(4)) == {"5 / 10"} and page.locator("#shown").text_content() == "1000 of 3000"
    page.click(".concerns a")
    opened = page.locator("#students > tbody:has(details[open])")
    assert opened.locator(".detail").is_visible() and markup in opened.locator("summary").text_content()
    assert (page.locator("img").count(), page.title(), problems) == (0, "Idempotency lab", [])
