"""Times storage's jobs at two sizes, and a photo's answer in small and large databases.

    python -m benchmarks.scaling [--times N] [--postgres]

Each job runs in a new process on a new database, after the networks have loaded. Photos are views
of scikit-image's cat. Seeded cats have random vectors, which cost the same as real ones.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path

from benchmarks.scaling.answers import report_answers
from benchmarks.scaling.jobs import JOBS, report_jobs
from tests import postgres


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--times", type=float, default=1, help="multiplies the jobs' sizes")
    parser.add_argument("--postgres", action="store_true", help="use a server, not SQLite")
    parser.add_argument("--only", choices=[*JOBS, "answers"], action="append")
    options = parser.parse_args()
    wanted = options.only or [*JOBS, "answers"]
    with postgres.running() if options.postgres else nullcontext() as server:

        def new_url(folder: Path) -> str:
            return server.new_url() if server else f"sqlite:///{folder}/whichcat.sqlite3"

        if jobs := [name for name in wanted if name in JOBS]:
            report_jobs(new_url, jobs, options.times)
        if "answers" in wanted:
            report_answers(new_url)


if __name__ == "__main__":
    main()
