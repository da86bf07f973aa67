"""The attacks, collected as one file, so that one process of a parallel run starts the benches."""

from guarded_files import *  # noqa: F403
from guarded_legitimate_work import *  # noqa: F403
from guarded_points import *  # noqa: F403
from guarded_processes import *  # noqa: F403  # last, since its last test kills the benches
