"""Times the marking page in Chromium, against a real `gradeline mark`, for a large class.

The class is that of gradebook.py. An answer takes two keys, a rubric item's number and Enter, which
are sent at once. The clock runs from the first until the next answer is painted, so it covers the
save and its wait for the disk. Meanwhile, as always, the folder's files are being written.
"""

import argparse
import csv
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from gradebook import grade_samples, write_class
from playwright.sync_api import Page, expect, sync_playwright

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=3000)
    parser.add_argument("--answers", type=int, default=200, help="how many to mark")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        write_class(Path(scratch), options.students, grade_samples())
        command = [sys.executable, "-m", "gradeline", "mark", out, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(line.split()[-1] for line in server.stdout if "http://" in line)
                times, cpu = mark_many(address, options.answers, psutil.Process(server.pid))
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            marked = sum(row["explanation"] == "4" for row in csv.DictReader(file))
    if marked != options.answers:
        sys.exit(f"grades.csv has {marked} of the {options.answers} marks.")
    nearly_all = statistics.quantiles(times, n=20)[-1]
    print(
        f"{options.students:,} students, {marked} answers, 2 keys each: "
        f"median {statistics.median(times):.0f} ms, "
        f"95% under {nearly_all:.0f} ms, most {max(times):.0f} ms"
    )
    print(f"The server's CPU time for each: {cpu:.0f} ms. Load average: {os.getloadavg()[0]:.1f}")
    if nearly_all > GOAL_MS:
        sys.exit(f"Too slow: the goal is {GOAL_MS} ms.")


if __name__ == "__main__":
    main()
