from desk_fixtures import desk, grader, own_grader, warm_grader  # noqa: F401
