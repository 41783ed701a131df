"""Grades are written as the JSON described in docs/grading.md."""

from collections.abc import Sequence

import orjson

from treeviz.analyse.marking import Grade
from treeviz.output.diff_json import condition_json


def grades_json(grades: Sequence[Grade]) -> str:
    answers = [
        {
            "file": grade.file,
            "is_right": grade.is_right,
            "is_stopping_judged": grade.is_stopping_judged,
            "error": grade.error,
            "mistakes": [
                vars(mistake) | {"path": list(map(condition_json, mistake.path))}
                for mistake in grade.mistakes
            ],
        }
        for grade in grades
    ]
    report = {"format": "treeviz-grades", "version": 1, "answers": answers}
    return orjson.dumps(report, option=orjson.OPT_INDENT_2).decode() + "\n"
