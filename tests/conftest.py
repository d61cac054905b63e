"""What every test gets: no trace of the user's own settings, and a loud word on whatever was skipped."""

import os
from collections import Counter

import pytest

pytest_plugins = [
    "tests.support.domain",
    "tests.support.shares",
    "tests.support.trees",
    "tests.support.servers",
    "tests.support.workspace",
]


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith("PAGEDEX_") and not name.startswith("PAGEDEX_TEST")
        ]:
            patch.delenv(name)
        patch.delenv("FORCE_COLOR", raising=False)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data-home")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(str(report.longrepr[-1]) for report in terminalreporter.stats.get("skipped", ()))
    if reasons:
        terminalreporter.section("THESE TESTS DID NOT RUN", sep="!", yellow=True, bold=True)
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count:5} {reason.removeprefix('Skipped: ')}", yellow=True)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("PAGEDEX_TEST_STRICT") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
