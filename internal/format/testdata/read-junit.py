"""Prints, as JSON, what junitparser makes of each file named."""
import json
import sys

from junitparser import JUnitXml, TestCase


def counts(report: JUnitXml) -> list[int]:
    return [report.tests, report.failures, report.errors, report.skipped]


def describe(case: TestCase) -> dict[str, str | None]:
    found = {"class": case.classname, "name": case.name, "output": case.system_out}
    for result in case.result:
        found.update(kind=type(result).__name__, type=result.type, firstLine=(result.text or "").split("\n")[0])
    return found


def read(path: str) -> dict[str, object]:
    report = JUnitXml.fromfile(path)
    stated = counts(report)
    report.update_statistics()
    return {"stated": stated, "counted": counts(report), "cases": [describe(case) for suite in report for case in suite]}


json.dump([read(path) for path in sys.argv[1:]], sys.stdout)
