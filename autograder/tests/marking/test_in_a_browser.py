"""The page in Chromium, against a real `gradeline mark`."""

import base64
import io
import json

import pytest
from gradebook_desk import answer
from markers import assert_files_agree
from matplotlib.image import imsave
from playwright.sync_api import expect

expect.set_options(timeout=20_000)

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
GOOD, VAGUE = "Names the factor.", "Too vague."


@pytest.fixture
def sit_down(browser):
    contexts, faults = [], []

    def sit(server, name, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Failed to load resource" in m.text or faults.append(m.text))
        page.on("dialog", lambda d: d.accept() if d.type == "beforeunload" else faults.append(d))
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
        page.goto(server.address)
        expect(page.locator("#marker-dialog")).to_be_visible()
        press(page, f"{name}\n")
        return page

    yield sit
    for context in contexts:
        context.close()
    assert faults == []


def press(page, keys):
    """As fast as the browser takes them, and then waits for the page."""
    page.keyboard.type(keys)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def add_item(page, points, comment):
    press(page, f"a{points}")
    page.keyboard.press("Tab")
    press(page, f"{comment}\n")
    expect(page.locator("#rubric")).to_contain_text(comment)


def student_in_view(page):
    return page.locator("#answer .written").inner_text().split()[-1]


def test_a_class_is_marked_by_keyboard_through_a_kill_and_a_second_marker(desk, serve, sit_down):
    desk.hand_in({f"s{n}.py": answer(why=f"The reason of s{n}") for n in range(8)})
    desk.grade()
    server, expected = serve(), {}
    ab = sit_down(server, "AB")
    add_item(ab, "5", GOOD)
    add_item(ab, "2", VAGUE)
    for keys, mark in [("1\n", (5, GOOD)), ("2\n", (3, VAGUE)), ("2\n", (3, VAGUE))]:
        expected[student_in_view(ab)] = mark
        press(ab, keys)  # two keystrokes
    expect(ab.locator("#progress")).to_contain_text("3 of 8 marked")

    # A second marker gets another answer, and then goes to the same one.
    contested = student_in_view(ab)
    cd = sit_down(server, "CD")
    assert student_in_view(cd) != contested
    press(cd, f"/{contested}\n")
    expect(cd.locator("#heading")).to_contain_text("AB has this answer open too.")
    press(cd, "1\n")
    press(ab, "2\n")
    expect(ab.locator("#failure")).to_contain_text(f'CD gave it 5 with "{GOOD}"')
    assert student_in_view(ab) == contested
    press(ab, "k\n")
    expected[contested] = (5, GOOD)
    cd.close()

    # The server is killed. The mark that could not be saved is saved by the next.
    expected[student_in_view(ab)] = (3, f"{VAGUE}\n\nSee me.")
    server.kill()
    press(ab, "2cSee me.")
    ab.keyboard.press("Control+Enter")
    expect(ab.locator("#failure")).to_contain_text("Your mark is not saved.")
    server = serve("--port", server.port)
    ab.goto(server.address)
    expect(ab.locator("#notice")).to_contain_text("is now saved")
    expect(ab.locator("#progress")).to_contain_text("5 of 8 marked")

    press(ab, "\n")
    for _ in range(3):
        expected[student_in_view(ab)] = (3.5, "")
        press(ab, "p3,5\n")
    expect(ab.locator("#answer")).to_contain_text("Every written answer is marked.")
    press(ab, "e23\n")
    expect(ab.locator("#notice")).to_contain_text("Marks that followed the change: 3.")

    assert len(expected) == 8
    for student, (points, _) in expected.items():
        press(ab, f"/{student}\n")
        expect(ab.locator("#answer")).to_contain_text(student)
        expect(ab.locator("#given")).to_have_text(f"{points:g}")
        expect(ab.locator("#total")).to_have_text(f"{10 + points:g} / 15")
    expect(ab.locator("#files")).to_have_text("grades.csv and the feedback are up to date.")
    assert_files_agree(desk, expected)


def test_keys_that_run_ahead_of_a_slow_server_reach_the_right_answers(desk, serve, sit_down):
    desk.hand_in({f"s{n}.py": answer(why=f"Reason {min(n, 3)}") for n in range(6)})
    desk.grade()
    page = sit_down(serve(), "AB")
    add_item(page, "5", GOOD)
    add_item(page, "-1", VAGUE)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", {"offline": False, "latency": 100, **speeds})
    page.keyboard.type("/s0\n12/s1\n2cAll 12 cases")
    page.keyboard.press("Escape")
    page.keyboard.type("/s3\ni1/s2\n1x\n")
    expect(page.locator("#answer")).to_contain_text("1 answer left")
    expect(page.locator("#end-files")).to_contain_text("up to date")
    marks = {"s0": (4, f"{GOOD}\n\n{VAGUE}"), "s1": (4, f"{VAGUE}\n\nAll 12 cases")}
    assert_files_agree(
        desk, marks | {"s2": (None, "")} | dict.fromkeys(["s3", "s4", "s5"], (5, GOOD))
    )


def test_a_click_while_the_next_answer_loads_marks_the_one_in_view(desk, serve, sit_down):
    desk.hand_in({f"s{n}.py": answer(why=f"The reason of s{n}") for n in range(2)})
    desk.grade()
    page = sit_down(serve(), "AB")
    add_item(page, "5", GOOD)
    add_item(page, "-1", VAGUE)
    clicked, delayed = student_in_view(page), []

    def delay_moves(route):
        delayed.append(route) if route.request.post_data_json.get("go") else route.continue_()

    page.route("**/look", delay_moves)
    with page.expect_request(lambda request: request.post_data_json.get("go")):
        page.keyboard.press("Enter")
    page.get_by_text(GOOD).click()
    delayed[0].continue_()
    expect(page.locator("#saved")).to_have_text("Saved.")
    assert student_in_view(page) == clicked
    press(page, "2")
    expect(page.locator("#given")).to_have_text("4")


def test_identical_answers_are_marked_together_only_while_going_through(desk, serve, sit_down):
    desk.hand_in({f"s{n}.py": answer("x", f"Reason {n // 2}") for n in range(4)})
    desk.grade()
    page = sit_down(serve(), "AB")
    box = page.locator("[data-together=identical]")
    for keys, stays in [("i\n", True), ("/s0\n", False), ("i/s3\n", False), ("i[", False)]:
        press(page, keys)
        expect(box).to_be_checked(checked=stays)


def test_a_clash_on_typed_points_is_shown_once_and_settled_by_its_key(desk, serve, sit_down):
    desk.hand_in({"s1.py": answer(why="Since.")})
    desk.grade()
    server = serve()
    ab, cd = sit_down(server, "AB"), sit_down(server, "CD")
    add_item(cd, "5", GOOD)
    press(cd, "/s1\n1cSee me.")
    cd.keyboard.press("Control+Enter")
    expect(ab.locator("#notice")).to_contain_text("See me.")
    press(ab, "p3\n")
    assert f'CD gave it 5 with "{GOOD} See me."' in ab.locator("#failure").inner_text()
    expect(ab.locator("#notice")).to_be_hidden()
    press(ab, "s")
    expect(ab.locator("#given")).to_have_text("3")


def test_what_a_student_wrote_or_displayed_stays_text_and_fits_a_phone(desk, serve, sit_down):
    picture = io.BytesIO()
    imsave(picture, [[0, 1]])
    outputs = [
        {"data": {"text/html": MARKUP, "text/plain": ["a table", MARKUP]}},
        {"data": {"image/svg+xml": "<svg onload='alert(3)'/>"}},
        {"data": {"image/png": base64.b64encode(picture.getvalue()).decode()}},
        {"data": {"image/png": '" onerror="alert(4)'}},
        {"data": 7},
        None,
    ]
    why = f"{MARKUP} [a](javascript:alert(5)) ![b](http://127.0.0.1/b.png) $x^2$ " + "long" * 200
    cells = [
        {"cell_type": "markdown", "source": MARKUP},
        {"cell_type": "code", "source": answer(why=why), "outputs": outputs},
    ]
    desk.hand_in({"s1/work.ipynb": json.dumps({"cells": cells}), "s1/page.html": MARKUP})
    name = "שם ארוך" * 20 + MARKUP
    desk.grade(roster=f"student,name\ns1,{name}\n")
    page = sit_down(serve(), "<b>" + "م" * 70, viewport={"width": 360, "height": 740})
    add_item(page, "1", MARKUP)
    press(page, "1n")
    expect(page.locator("#heading")).to_contain_text(name)
    expect(page.locator("#answer")).to_contain_text(MARKUP)
    expect(page.locator("#history")).to_contain_text(MARKUP)
    assert page.locator("#answer math").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    press(page, "w")
    expect(page.locator("#whole-files")).to_contain_text(f"a table{MARKUP}")
    assert page.locator("body :is(a, script, svg, [onerror])").count() == 0
    assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [2]
    page.keyboard.press("Escape")
    press(page, "x")  # at once, while the closed dialog still has the focus
    expect(page.locator("#given")).to_have_text("–")
