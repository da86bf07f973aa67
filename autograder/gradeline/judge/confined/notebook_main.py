"""A judge process for otter's or nbgrader's tests."""

from gradeline.core.results import Result
from gradeline.judge.confined.machine import require_fair_run
from gradeline.judge.confined.serving import errors_sent_back, serve_jobs, start_judge
from gradeline.judge.confined.workers import WorkersFor
from gradeline.judge.notebooks.grading import NotebookJudge
from gradeline.protocol.channel import Channel
from gradeline.protocol.jobs import GradeJob, JudgeReady


def run_judge(channel: Channel, workers_for: WorkersFor) -> None:
    with errors_sent_back(channel):
        setup, workers = start_judge(channel, workers_for)
        site = workers.site
        assert setup.peer_tests
        supplied = {path.relative_to(site.supplied).as_posix() for path in site.supplied.rglob("*")}
        judge = NotebookJudge(setup.spec, setup.peer_tests, supplied, workers.start)

        def result_of(job: GradeJob) -> Result:
            result = judge.grade(job)
            require_fair_run(workers, setup.folder, result)
            return result

        serve_jobs(channel, workers, JudgeReady({}), result_of)
