"""Times the marking page in Chromium, against a real `gradeline mark`, for a large class.

The class is that of gradebook.py. An answer takes two keys, a rubric item's number and Enter, which
are sent at once. The clock runs from the first until the next answer is painted, so it covers the
save and its wait for the disk. Meanwhile, as always, the folder's files are being written.
"""

import csv
import shutil
import signal
import statistics
import subprocess
import time

import psutil
from classes import GRADELINE
from gradebook import write_class
from measure import Invalid
from playwright.sync_api import Page, expect, sync_playwright
from session import Session, table

GOAL_MS = 100  # for 19 answers in 20
PAUSE_SECONDS = 0.2  # between answers

_TIME_ONE_ANSWER = """() => {
  const before = document.body.dataset.answer;
  window.timed = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("No next answer came.")), 30_000);
    let start;
    const first = { once: true, capture: true };
    addEventListener("keydown", event => { start = event.timeStamp; }, first);
    const watcher = new MutationObserver(() => {
      if (document.body.dataset.answer === before) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    watcher.observe(document.body, { attributes: true });
  });
}"""


def mark_one(page: Page) -> float:
    time.sleep(PAUSE_SECONDS)
    page.evaluate(_TIME_ONE_ANSWER)
    page.keyboard.type("1\n")
    return float(page.evaluate("window.timed"))


def mark_many(address: str, count: int, server: psutil.Process) -> tuple[list[float], float]:
    """Each answer's time, and the server's CPU time for one, in ms."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.keyboard.type("AB\na4\n")
        expect(page.locator("#rubric input")).to_have_count(1, timeout=60_000)
        expect(page.locator("#files")).to_contain_text("up to date", timeout=120_000)
        before = sum(server.cpu_times()[:2])
        times = [mark_one(page) for _ in range(count)]
        return times, 1000 * (sum(server.cpu_times()[:2]) - before) / count


def marking(session: Session) -> None:
    """The marking page, for ten times the class"""
    folder, students, answers = session.scratch(), 10 * session.size, max(session.size // 3, 2)
    write_class(folder, students)
    command = [*GRADELINE, "mark", str(folder / "out"), "--port", "0", "--no-browser"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.split()[-1] for line in server.stdout if "http://" in line)
            start = time.perf_counter() - started
            times, cpu = mark_many(address, answers, psutil.Process(server.pid))
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        marked = sum(row["explanation"] == "4" for row in csv.DictReader(file))
    shutil.rmtree(folder)
    if marked != answers:
        raise Invalid(f"grades.csv has {marked} of the {answers} marks.")
    nearly_all = statistics.quantiles(times, n=20, method="inclusive")[-1]
    figures = [f"{ms:.0f} ms" for ms in (statistics.median(times), nearly_all, max(times), cpu)]
    table(
        ["Students", "Start", "Answers", "Median", "19 in 20", "Slowest", "Server's CPU time each"],
        [[f"{students:,}", f"{start:.2f} s", answers, *figures]],
    )
    work = "Marking 19 answers in 20"
    session.goal(work, f"{nearly_all:.0f} ms", f"{GOAL_MS} ms", nearly_all <= GOAL_MS)
