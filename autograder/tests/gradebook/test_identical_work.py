"""The report's list of identical files and answers."""

import re

import pytest
from gradebook_desk import RIGHT, SOLUTION, answer, write_files, zipped

ESSAY = "The function multiplies its input by two, so every value ends up twice as far from zero."
TEMPLATE = "def double(x):\n    ...\n\n\nwhy = ''\n"


def listed(desk):
    report = (desk.out / "report.html").read_text()
    section = report.partition('id="identical"')[2].partition("</section>")[0]
    return [
        ("answer" if "<code" in item else "file", *re.findall("students/([^/]*)/", item))
        for item in section.split("<li>")[1:]
    ]


def test_the_graded_file_counts_whatever_its_name_or_company(desk):
    helper = {"utils.py": "SCALE = 2\n"}
    desk.hand_in(
        {
            "s1.py": answer(why=ESSAY),
            "s2.zip": zipped({"work/hw2.py": answer(why=ESSAY), **helper}),
            "s3.zip": zipped({"hw2.py": answer("x + x"), **helper}),
        }
    )
    desk.grade()
    assert listed(desk) == [("file", "s1", "s2")]
    assert "s2" not in desk.feedback("s1")


@pytest.mark.usefixtures("own_grader")
def test_one_main_file_beside_different_work_in_a_module_is_not_listed(desk):
    main = "from maths import double\n\n"
    module, why = SOLUTION.split("\n\n\n")
    write_files(desk.assignment, {"solution.py": main + why, "maths.py": module + "\n"})
    desk.edit_settings("title =", 'files = ["maths.py"]\ntitle =')
    for n, body in enumerate(["2 * x", "x + x", "x + x"]):
        own = f"def double(x):\n    return {body}\n"
        desk.hand_in({f"s{n}/hw2.py": main + "why = ''\n", f"s{n}/maths.py": own})
    desk.grade()
    assert listed(desk) == [("file", "s1", "s2")]


def test_a_long_answer_counts_however_it_is_wrapped_and_a_short_one_never(desk):
    whys = [ESSAY, ESSAY.replace(", ", ",\n").lower(), ESSAY + " Or not.", "Twice.", "Twice."]
    desk.hand_in({f"s{n}.py": answer(f"2 * x + 0 * {n}", why) for n, why in enumerate(whys)})
    desk.grade()
    assert listed(desk) == [("answer", "s0", "s1")]


def test_templates_and_unreadable_files_are_not_listed(desk):
    desk.hand_in({"s1.py": TEMPLATE, "s2.py": TEMPLATE, "s3.pdf": "%PDF-1", "s4.pdf": "%PDF-1"})
    desk.grade()
    assert listed(desk) == []


def test_a_groups_members_are_listed_only_beside_an_outsider(desk):
    roster = "student,group\ns1,red\ns2,red\ns3,blue\ns4,blue\n"
    desk.hand_in({"s1.py": answer(why=ESSAY), "s2.py": answer(why=ESSAY), "s3.py": RIGHT})
    desk.grade(roster=roster)
    assert listed(desk) == []
    desk.email("s5.py", RIGHT)
    assert listed(desk) == [("file", "s3", "s4", "s5")]


def test_one_canvas_attachment_under_two_names_is_a_groups(desk):
    desk.hand_in({"a_11_901_hw2.py": RIGHT, "b_12_901_hw2.py": RIGHT})
    desk.grade()
    assert listed(desk) == []
    desk.hand_in({"c_13_903_hw2.py": RIGHT})
    desk.grade()
    assert listed(desk) == [("file", "11", "12", "13")]
