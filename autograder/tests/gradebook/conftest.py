from desk_fixtures import browser, desk, grader, own_grader, warm_grader  # noqa: F401
