import treeviz


def test_a_condition_keeps_the_exact_threshold_that_a_figure_shortens(table):
    condition = treeviz.build(table("x,y\n26.25,a\n26.2875,b\n")).root.children[0].condition
    assert (str(condition), condition.value, condition.value_text) == (
        "x<=26.26875",
        26.26875,
        "26.27",
    )
