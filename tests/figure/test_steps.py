"""The frames of `render --steps`, read back from SVG."""

import re
from itertools import pairwise

import pandas as pd
import pytest

import treeviz
from tests.support.paths import SAMPLES, TENNIS, TRAIN, VALIDATION, WATERMELON
from tests.support.svg import Sheet
from tests.support.tables import make
from treeviz.figure.scene.marks import texts_in
from treeviz.figure.steps.slides import Slides
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import DrawOptions
from treeviz.options.option import resolve

ZHOU = {"prefer": "脐部", "validation": VALIDATION}
POINTS = {"target": "y", "algorithm": "cart", "max_depth": 3}


def frames_of(source, **options):
    paths = treeviz.render(source, "step.svg", steps=True, **options)
    return [Sheet(path.read_bytes()) for path in paths]


def statements(frames):
    return [frame.texts[0] for frame in frames]


def words(frame):
    return " ".join(frame.texts)


def under(frame, header):
    """List the texts in a column of the table."""
    top = next(each for each in frame.written if each.text == header)
    below = [each for each in frame.written if top.top < each.top < 520]
    return [each for each in below if abs(each.centre - top.centre) < 1]


def column(frame, header):
    return [each.text for each in under(frame, header)]


def places(frame):
    return {(round(card.centre), round(card.top)) for card in frame.cards}


def test_play_tennis_asks_and_answers_with_mitchells_gains():
    frames = frames_of(TENNIS)
    assert statements(frames) == [
        "What is the best split of these 14 samples?",
        "Outlook has the highest gain: 0.247",
        "What is the best split of these 5 samples?",
        "Humidity has the highest gain: 0.971",
        "What is the best split of these 5 samples?",
        "Wind has the highest gain: 0.971",
        "The finished tree has 8 nodes",
    ]
    assert [len(frame.cards) for frame in frames] == [1, 4, 4, 6, 6, 8, 8]
    assert "0.940" in frames[0].texts[1]
    gains = {"Outlook": "0.247", "Temperature": "0.029", "Humidity": "0.152", "Wind": "0.048"}
    for name, gain in gains.items():
        assert under(frames[0], name)[-1].text == "?"
        assert under(frames[1], name)[-1].text == gain
        assert under(frames[1], name)[-1].size >= 20


def test_a_question_shows_the_nodes_own_rows():
    sunny = frames_of(TENNIS)[2]
    assert column(sunny, "Day")[:5] == ["D1", "D2", "D8", "D9", "D11"]
    assert column(sunny, "Humidity") == ["High", "High", "High", "Normal", "Normal", "?"]
    assert column(sunny, "PlayTennis") == ["No", "No", "No", "Yes", "Yes"]


def test_many_rows_are_counted_by_value_and_class(table):
    rows = ["p,1,yes"] * 20 + ["p,3,no"] * 5 + ["q,3,no"] * 11 + [",1,yes"] * 2
    ask = frames_of(table("\n".join(["a,b,y", *rows])), numeric="b", no_id=True)[0]
    assert "a yes no p 20 5 q 0 11 missing 2 0" in words(ask)
    assert "b yes no ≤ 2 22 0 > 2 0 16" in words(ask)


def test_rows_at_a_threshold_are_counted_below_it(table):
    rows = table("\n".join(["b,y", *["1,yes"] * 22, *["3,no"] * 16]))
    ask = frames_of(rows, numeric="b", no_id=True, algorithm="c4.5")[0]
    assert "b yes no ≤ 1 22 0 > 1 0 16" in words(ask)


def test_many_rows_of_a_number_give_each_values_mean(table):
    rows = ["p,10"] * 15 + ["p,20"] * 15 + ["q,40"] * 10
    ask = frames_of(table("\n".join(["a,y", *rows])), numeric="y", no_id=True)[0]
    assert "n mean p 30 15.0 q 10 40.0" in words(ask)


def test_of_too_many_candidates_the_answer_has_the_best(table):
    header = ",".join(f"c{at}" for at in range(40))
    rows = ["u," * 39 + "p,yes", "u," * 39 + "q,no"]
    ask, answer, _ = frames_of(table("\n".join([f"{header},y", *rows * 2])), no_id=True)
    assert "c39" not in ask.texts and "c39" in answer.texts
    assert "+20 more" in answer.texts
    answer.assert_legible()


@pytest.mark.parametrize("options", [{}, {"page": "slide", "algorithm": "cart"}])
def test_both_languages_get_one_layout(options):
    english, chinese = (frames_of(WATERMELON, lang=lang, **options) for lang in ("en", "zh"))
    assert [len(frame.cards) for frame in english] == [len(frame.cards) for frame in chinese]
    for one, other in zip(english[:-1], chinese[:-1], strict=True):
        assert places(one) == places(other)
        assert under(one, "好瓜") == under(other, "好瓜")


def test_a_given_split_that_no_row_reaches_is_not_asked_about(table):
    rows = table("a,b,y\np,1,yes\np,2,no\nq,1,no\nq,2,no\n")
    model = table("b <= 5\n  a = p: yes\n  a = q: no\nb > 5\n  a = p: yes\n  a = q: no\n", "t.txt")
    frames = frames_of(rows, model=model, numeric="b", no_id=True)
    assert not any(" 0 samples" in text for text in statements(frames))
    assert len(frames[-2].cards) == len(frames[-1].cards) == 7


def test_a_newly_cut_leaf_is_no_larger_for_charts():
    plain, charted = (
        frames_of(TRAIN, prune="post", charts=charts, **ZHOU)[-2] for charts in (False, True)
    )
    assert [card.texts for card in charted.cards] == [card.texts for card in plain.cards]
    heights = [card.bottom - card.top for card in charted.cards]
    assert max(heights) < 1.6 * min(heights)


def test_a_frame_keeps_its_caption_picture_and_node_apart():
    subject = TreeSubject(treeviz.build(TENNIS), resolve(DrawOptions, {}))
    frames = Slides(subject).frames
    splits = [frame.node and frame.node.split for frame in frames]
    assert splits == ["Outlook", "Outlook", "Humidity", "Humidity", "Wind", "Wind", None]
    for frame in frames:
        assert frame.statement not in [text.text for text in texts_in(frame.picture.marks)]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (WATERMELON, {"lang": "zh"}),
        (WATERMELON, {"algorithm": "c4.5", "theme": "dark"}),
        (WATERMELON, {"algorithm": "cart", "alpha": 0.06}),
        (TRAIN, {"prune": "post", **ZHOU}),
        (TRAIN, {"prune": "pre", **ZHOU}),
        (TENNIS, {"highlight": "D8"}),
        (SAMPLES / "ten_points.csv", {"alpha": 0.02, **POINTS}),
        (SAMPLES / "ten_points.csv", {"alpha": 0.5, "charts": True, **POINTS}),
    ],
)
def test_frames_are_legible_slides_and_the_map_keeps_its_places(source, options):
    frames = frames_of(source, **options)
    assert {(frame.width, frame.height) for frame in frames} == {(960, 540)}
    for frame in frames:
        frame.assert_legible()
    growing = frames[: 2 * sum(frame.texts.count("?") > 1 for frame in frames[:-1:2])]
    assert len(growing) > 2
    for before, after in pairwise(growing):
        assert places(before) <= places(after)


@pytest.mark.parametrize(
    "options",
    [{}, {"top": 1}, {"detail": "compact"}, {"detail": "summary"}, {"charts": True}],
)
def test_a_question_says_the_same_whatever_the_answer(table, options):
    telling, useless = [1.5, 2.5, 7.5, 8.5], [1.5, 7.5, 2.5, 8.5]
    firsts, answers = [], []
    for a, b in (telling, useless), (useless, telling):
        rows = [f"{x},{y},{label}" for x, y, label in zip(a, b, "ppqq", strict=True)]
        ask, answer, _ = frames_of(table("\n".join(["a,b,class", *rows])), no_id=True, **options)
        firsts.append(sorted(ask.texts))
        answers.append(answer.texts[0])
    assert firsts[0] == firsts[1]
    assert not any("≤" in text for text in firsts[0])
    assert answers == ["a ≤ 5 has the highest gain: 1.000", "b ≤ 5 has the highest gain: 1.000"]


def test_the_winning_column_and_the_node_in_question_are_dark():
    marked = [
        [text.text for text in frame.shapes("text") if text.get("fill") in ("white", "#ffffff")]
        for frame in frames_of(TENNIS)[:4]
    ]
    assert marked == [["?"], ["Outlook", "Outlook?"], ["?"], ["Humidity", "Humidity?"]]


def test_pre_pruning_refuses_splits_as_they_come_as_in_zhous_figure_4_6():
    frames = frames_of(TRAIN, prune="pre", **ZHOU)
    assert len(frames) == 7
    for at, change in (1, "42.9% → 71.4%"), (3, "71.4% → 57.1%"), (5, "71.4% → 71.4%"):
        assert change in frames[at].texts[1]
    assert [card.texts[0] for card in frames[2].cards] == ["脐部?", "?", "?", "否"]
    assert "%" not in words(frames[2])
    assert frames[3].texts[0].startswith("色泽 is best, but is pruned")


def test_post_pruning_cuts_the_grown_tree_as_in_zhous_figure_4_7():
    *_, grown, first, second, last = frames_of(TRAIN, prune="post", **ZHOU)
    assert (len(grown.cards), len(last.cards)) == (16, 10)
    assert not re.search("accuracy|pruned:", words(grown))
    assert "纹理" in first.texts[0] and "42.9% → 57.1%" in first.texts[1]
    assert "色泽" in second.texts[0] and "57.1% → 71.4%" in second.texts[1]


def test_the_weakest_links_go_at_scikit_learns_alphas():
    sklearn = pytest.importorskip("sklearn.tree")
    rows = [line.split(",") for line in (SAMPLES / "ten_points.csv").read_text().split()[1:]]
    model = sklearn.DecisionTreeRegressor(max_depth=3)
    path = model.cost_complexity_pruning_path(
        [[float(x)] for x, _ in rows], [float(y) for _, y in rows]
    )
    frames = frames_of(SAMPLES / "ten_points.csv", alpha=9, **POINTS)
    alphas = [re.match(r"From α = ([\d.e-]+),", frame.texts[1]) for frame in frames]
    assert [float(found[1]) for found in alphas if found] == pytest.approx(
        path.ccp_alphas[1:].tolist(), rel=0.01
    )
    assert len(frames[-1].cards) == 1


def test_a_raise_has_a_frame_before_and_after(shared):
    tree = treeviz.build(shared / "uci/titanic.csv", target="Embarked", algorithm="c4.5")
    raised = next(node for node in tree.nodes if node.verdict and node.verdict.replaced)
    frames = frames_of(tree, node=raised.number, detail="summary")
    *_, before, after, last = frames
    assert "is to be replaced" in before.texts[0]
    assert after.texts[0].startswith(f"{raised.split} is raised in place of")
    assert before.cards[0].texts[0] == f"{raised.verdict.replaced}?"
    assert after.cards[0].texts[0] == f"{raised.split}?"
    assert len(before.cards) > len(after.cards) == len(last.cards) == raised.size


def test_a_saved_tree_asks_at_its_pruned_leaves(notes):
    treeviz.save(treeviz.build(TRAIN, prune="post", **ZHOU), "tree.json")
    frames = frames_of("tree.json")
    assert sum("is pruned" in text for text in statements(frames)) == 2
    assert max(len(frame.cards) for frame in frames) == 10
    assert "render its table" in notes.text and "does not keep its rows" in notes.text
    assert {"脐部", "0.275", "根蒂", "0.115"} <= set(frames[1].texts)


@pytest.mark.parametrize("options", [{}, {"algorithm": "cart", "alpha": 0.01}])
def test_a_large_tree_gives_whole_slides_of_its_folded_figure(shared, options):
    frames = frames_of(shared / "uci/car.csv", page="slide", **options)
    for frame in frames:
        assert (frame.width, frame.height) == (960, 540)
        frame.assert_legible()
    assert len(frames) > 6
    assert min(text.size for card in frames[-1].cards for text in card.written) >= 11.99
    assert re.search(r"Showing \d+ of", words(frames[-1]))


def test_too_many_cards_are_refused(shared):
    with pytest.raises(treeviz.TreevizError, match="limit of --steps is 300"):
        frames_of(shared / "uci/car.csv", cards=400)


def test_a_tree_of_one_leaf_is_one_frame():
    assert statements(frames_of(TENNIS, max_depth=0)) == ["The finished tree is one leaf"]


def test_c45_shows_the_cuts_inside_a_subtree_that_goes_later(shared):
    tree = treeviz.build(shared / "uci/vote.csv", algorithm="c4.5")
    frames = frames_of(tree, depth=4, detail="minimal")
    cuts = [text for text in statements(frames) if "is cut" in text]
    recorded = [node for node in tree.nodes if node.depth <= 4 and node.verdict and not node.split]
    assert len(cuts) > len(recorded) > 0
    counts = [len(frame.cards) for frame in frames[-len(cuts) - 1 :]]
    assert counts == sorted(counts, reverse=True)


def test_post_pruning_shows_a_cut_inside_a_subtree_that_is_then_cut(table):
    train = table("a,b,y\n" + "p,u,yes\n" * 3 + "p,v,no\nq,u,no\nq,v,no\n")
    validation = table("a,b,y\np,v,yes\nq,u,yes\n", "validation.csv")
    *_, inner, outer, last = frames_of(train, prune="post", validation=validation)
    assert "0.0% → 50.0%" in inner.texts[1] and "50.0% → 100.0%" in outer.texts[1]
    assert len(last.cards) == 1


def test_of_too_many_values_the_commonest_are_counted_apart():
    towns = [f"t{n}" for n in range(1, 21) for _ in range(n)]
    rows = pd.DataFrame({"town": towns, "y": ["uv"[len(town) % 2] for town in towns]})
    question = frames_of(rows, cards=3)[0].texts
    assert "t20" in question and "t1" not in question


def test_a_cut_by_cost_counts_the_leaves_that_the_split_adds():
    rows = pd.DataFrame({"x": list("aabbcc"), "y": list("uuuuuv")})
    cut = frames_of(rows, prune="cost", alpha=0.9)[-2]
    assert "it is not worth the 2 leaves that it adds" in words(cut)


def test_a_large_subtree_that_pruning_removes_is_folded_to_keep_the_text_large():
    tree = make(0, 150, 4, 0, 3, 2).build(prune="cost", alpha=0.9)
    slides = Slides(TreeSubject(tree, resolve(DrawOptions, {"page": "slide"})))
    grown = next(frame for frame in slides.frames if frame.node is None)
    assert min(each.size for each in texts_in(slides.under_caption(grown).marks[:1])) >= 12
