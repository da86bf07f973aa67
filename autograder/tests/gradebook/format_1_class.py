"""The class of format_1/: what Gradeline 0.1.0 was given, before it wrote that folder.

It graded DOWNLOAD, with FIRST_DRAFT in place of s005's file, and these marks were applied:

    hw2-a  why     4  "Très bien", and AB in a column named marker
    s003   double  7  "Close enough."
    s004   why     2
    s005   why     3  "First draft."

Then came ROSTER and s005's present file, and last EMAILED. marks.csv was then edited, and not
applied: s004's points were emptied, s006's why got 5, and a row gave s007's double 9.
gradeline.sql is a dump of the store, with /course in place of the course's path.
"""

from gradebook_desk import RIGHT, SQUARED, WRITTEN, answer

DOWNLOAD = {
    "hw2-a.py": WRITTEN,
    "s003.py": SQUARED,
    "s004.py": WRITTEN,
    "s005.py": answer(why="Second thoughts."),
    "s006.py": WRITTEN,
    "s007.py": SQUARED,
    "s008.py": SQUARED,
    "s009.pdf": "%PDF-1.4",
}
FIRST_DRAFT = {"s005.py": answer(why="First thoughts.")}
EMAILED = {"s008.py": RIGHT}
ROSTER = """\
student,submission,group,submitted,due
s001,hw2-a,red,2027-02-11 10:00,
s002,,red,,2027-02-12
"""
