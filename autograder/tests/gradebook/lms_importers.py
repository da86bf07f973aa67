"""What each LMS does with an uploaded zip, after its published rules.

Each returns the files that every user receives, as {user: [(name, content)]}.
"""

import re
import zipfile
from collections import defaultdict


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def canvas(path, attachments, groups=None):
    """`attachments` has each user's present ones, {id: name}. `groups` has members by name."""
    received, groups = defaultdict(list), groups or {}
    for name, content in entries(path):
        name = name.rpartition("/")[2]
        group = next((group for group in groups if name.startswith(f"{group}_")), None)
        words = name.removeprefix(f"{group}_").split("_")
        words = [word for word in words if word != "LATE"]
        ids = words[1:] if words[0] == "anon" else [w for w in words if re.fullmatch("[0-9]+", w)]
        user, attachment = [*ids, None, None][:2]
        if attachment in attachments.get(user, {}) and not words[-1].startswith("link"):
            for member in next((team for team in groups.values() if user in team), [user]):
                received[member].append((attachments[user][attachment], content))
    return dict(received)


def moodle(path, participants):
    """`participants` has the users of each number: one, or in a group assignment the members."""
    received = defaultdict(list)
    for name, content in entries(path):
        *folders, file = name.split("/")
        for folder in folders if file[0] not in ".~" else ():
            words = folder.split("_", 4)
            # Before 4.1, the fifth part had to be there.
            if len(words) == 5 and words[2:4] == ["assignsubmission", "file"]:
                for user in participants.get(words[1], ()):
                    received[user].append((file, content))
    return dict(received)


def brightspace(path, assignment, users):
    """`users` has the names of those with a submission, by id."""
    received = defaultdict(list)
    for name, content in entries(path):
        folder, _, file = name.partition("/")
        for user, full_name in users.items():
            if file and f"{folder} - ".startswith(f"{user}-{assignment} - {full_name} - "):
                received[user].append((file, content))
    return dict(received)
