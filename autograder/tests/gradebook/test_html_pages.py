import pytest
from gradebook_desk import RIGHT, SQUARED, WRITTEN, answer

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


@pytest.fixture
def page(browser, desk):
    files = {"s2.py": SQUARED, "s10.py": RIGHT, "s3 #?%.py": SQUARED, "s4.pdf": "%PDF-1.4"}
    files |= {"s5.py": WRITTEN, "<img src=x>.py": answer(why=MARKUP + "long" * 200)}
    desk.hand_in(files)
    desk.grade()
    desk.mark("<img src=x>", points="1", comment=MARKUP)
    desk.grade()
    page = browser.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
    page.goto((desk.out / "report.html").as_uri())
    yield page
    page.close()
    assert faults == []


def open_feedback(page, student):
    page.locator("#students").get_by_role("link", name=student, exact=True).click()
    page.wait_for_url("**/feedback.html")


def test_the_report_leads_with_what_needs_attention(page):
    assert page.locator("section").first.get_attribute("id") == "attention"
    assert page.locator("#attention summary").all_inner_texts() == [
        "Submissions that cannot be read (1)",
        "Answers to mark, with gradeline mark or in marks.csv (1)",
    ]
    assert "Full marks for naming the factor." in page.locator("#guides").text_content()
    assert page.locator("#mistakes a").all_text_contents() == ["s2", "s3 #?%"]
    assert "60%" in page.locator("#exercises tr").first.inner_text()
    heights = page.locator("#scores .bar").evaluate_all("bars => bars.map(b => b.getBBox().height)")
    assert [round(2 * height / max(heights)) for height in heights] == [
        0,
        0,
        2,
        0,
        0,
        0,
        2,
        1,
        0,
        0,
    ]


def test_the_table_sorts_numbers_and_keeps_blanks_last(page):
    totals = page.locator("#students tbody td:nth-child(2)")
    page.get_by_role("button", name="total").click()
    assert totals.all_inner_texts() == ["4", "4", "10", "10", "11", ""]
    page.get_by_role("button", name="total").press("Enter")
    assert totals.all_inner_texts() == ["11", "10", "10", "4", "4", ""]


def test_a_link_leads_to_feedback_about_that_student_alone(page):
    open_feedback(page, "s3 #?%")
    text = page.locator("body").inner_text()
    assert "4 of 15 points" in text
    assert page.locator("#double .code").inner_text() == "def double(x):\n    return x * x"
    assert text.count("Is twice a number its square?") == 1
    assert not [
        other for other in ("s2", "s10", "s5", "naming the factor") if other in page.content()
    ]


def test_students_words_stay_text_and_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for _ in ("report", "feedback"):
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        if page.url.endswith("report.html"):
            open_feedback(page, "<img src=x>")
    assert page.locator("#why").inner_text().count(MARKUP) == 2


def test_print_shows_who_made_each_mistake(page):
    who = page.locator("#mistakes a").first
    assert not who.evaluate("link => link.checkVisibility()")
    page.emulate_media(media="print")
    assert who.evaluate("link => link.checkVisibility()")


def test_back_returns_to_the_same_order_and_the_header_stays_in_view(page):
    page.set_viewport_size({"width": 900, "height": 160})
    page.get_by_role("button", name="total").click()
    order = page.locator("#students tbody th").all_inner_texts()
    open_feedback(page, "s4")
    page.go_back()
    assert page.locator("#students tbody th").all_inner_texts() == order
    box, heading = page.locator("#students .scroll"), page.locator("#students thead th").first
    assert box.evaluate("box => box.scrollTop") > 0
    assert heading.bounding_box()["y"] == pytest.approx(box.bounding_box()["y"], abs=1)


def test_both_pages_follow_a_dark_theme_but_print_on_white(page):
    brightness = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"
    for _ in ("report", "feedback"):
        page.emulate_media(color_scheme="dark", media="print")
        assert page.evaluate(brightness) == 255
        page.emulate_media(media="screen")
        assert page.evaluate(brightness) < 40
        if page.url.endswith("report.html"):
            open_feedback(page, "s2")


def test_right_to_left_names_keep_their_places_and_overrides_stand_out(page, desk):
    desk.mark("s2", "double", points="9")
    desk.grade(roster="student,submission,name\nمي,s3 #?%,مي علي\u2069\nمنى,s2,منى علي\n")
    page.reload()
    page.locator("#mistakes summary").click()
    lefts = [name.bounding_box()["x"] for name in page.locator("#mistakes bdi").all()]
    assert len(lefts) == 4
    assert lefts == sorted(lefts)
    override = page.locator("#students td.override")
    assert override.inner_text() == "9"
    assert "The tests gave 4" in override.get_attribute("title")


def test_tests_that_students_never_see_are_not_in_their_feedback(desk):
    desk.hand_in({"s001.py": SQUARED})
    desk.grade()
    assert "Doubles odd numbers" in desk.feedback("s001")
    desk.settings('hidden_tests = "hidden"')
    desk.grade()
    assert "Doubles odd numbers" not in desk.feedback("s001")
