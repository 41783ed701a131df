import pandas as pd
import pytest

import treeviz
from tests.support.paths import RELABELLED, WATERMELON
from treeviz.wording.wording import class_names

NAMES = "是=ripe,否=unripe"


@pytest.mark.parametrize(
    ("given", "classes", "names"),
    [
        ("0=died, 1 = survived", ["0", "1"], {"0": "died", "1": "survived"}),
        ({0: "died"}, ["0", "1"], {"0": "died"}),
        (
            "<=50K=low,>50K=high, or more",
            ["<=50K", ">50K"],
            {"<=50K": "low", ">50K": "high, or more"},
        ),
        ("a,b=c，d＝e", ["a,b", "d"], {"a,b": "c", "d": "e"}),
        ("0=1,1=0", ["0", "1"], {"0": "1", "1": "0"}),
    ],
)
def test_names_are_read(given, classes, names):
    assert class_names(given, classes) == names


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("0=died,2=lived", 'no class "2"'),
        ("died,survived", "takes pairs"),
        (["died", "survived"], "takes a dict"),
        ("0=", "one name"),
        ("0=a,0=b", "one name"),
        ("0=1", "two classes"),
    ],
)
def test_a_mistake_is_refused(given, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        class_names(given, ["0", "1"])


@pytest.mark.parametrize(
    "command",
    [
        ["build", WATERMELON],
        ["build", WATERMELON, "--trace"],
        ["explain", WATERMELON],
        ["diff", WATERMELON, RELABELLED],
        ["diff", WATERMELON, RELABELLED, "-o", "-"],
        *(["render", WATERMELON, "-o", "-", "--format", name] for name in ("svg", "mmd", "html")),
    ],
)
def test_a_class_has_its_new_name_wherever_it_is_shown(cli, command):
    out = cli(*command, "--class-names", NAMES).out
    assert "unripe" in out and "是" not in out and "否" not in out


def test_a_diff_renames_a_class_that_only_the_old_tree_has():
    rows = pd.DataFrame({"a": list("ppqq"), "y": list("uuvv")})
    diff = treeviz.diff(rows, rows.assign(y=list("uuww")))
    assert b"gone" in treeviz.draw(diff, class_names={"v": "gone"})
