"""Outside programs that tests need. Also a pytest plugin: under KARIBA_TEST_NO_SKIP, skips fail."""

import os
import shutil

import pytest

NO_SKIP = "KARIBA_TEST_NO_SKIP"


def need(program):
    """The path of `program`. Without it the test is skipped, or fails if no skip is allowed."""
    path = shutil.which(program)
    if path is None:
        give_up = pytest.skip if skips_allowed() else pytest.fail
        give_up(f"needs {program}, which is not installed")
    return path


def skips_allowed():
    return os.environ.get(NO_SKIP, "") in ("", "0")


def fail_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail") and not skips_allowed():
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[-1]} ({NO_SKIP} allows no skip)"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))
