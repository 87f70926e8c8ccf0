"""Check the RETURNN configs of Sisyphus jobs before they run. docs/sisyphus.md is the manual.

`settings.py` imports this while Sisyphus is still being imported, so Sisyphus itself is imported only in functions.
"""

from returnn_lint.sisyphus._check import JobFinding, JobReport, Occurrence, check_graph, check_job, check_jobs
from returnn_lint.sisyphus._gate import gate, worker_wrapper

__all__ = ["JobFinding", "JobReport", "Occurrence", "check_graph", "check_job", "check_jobs", "gate", "worker_wrapper"]
