"""The deck of `render --steps`."""

import sys
from pathlib import Path
from zipfile import ZipFile

import pptx
import pytest

import treeviz
from tests.support.paths import TENNIS


def slides_of(source, **options):
    treeviz.render(source, "slides.pptx", steps=True, **options)
    return list(pptx.Presentation("slides.pptx").slides)


def notes_of(slide):
    return slide.notes_slide.notes_text_frame.text


def test_each_frame_is_a_slide_with_a_title_a_picture_and_notes():
    slides, deck = slides_of(TENNIS), pptx.Presentation("slides.pptx")
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert len(slides) == 7
    assert slides[1].shapes.title.text == "Outlook has the highest gain: 0.247"
    assert "-5/14 log2 5/14 - 9/14 log2 9/14 = 0.940" in notes_of(slides[1])
    for slide in slides:
        picture = slide.shapes[-1]
        assert picture.image.size[0] >= 3840
        assert (picture.width, picture.top + picture.height) == (
            deck.slide_width,
            deck.slide_height,
        )
        assert slide.shapes.title.text in picture.element.xpath(".//@descr")[0]


def test_a_deck_has_the_same_bytes_each_time_and_can_be_checked(coarse_pictures):
    def stale(**options):
        return treeviz.render(TENNIS, "slides.pptx", steps=True, node=2, check=True, **options)

    path = Path("slides.pptx")
    assert stale() == [path]
    slides_of(TENNIS, node=2)
    first = path.read_bytes()
    slides_of(TENNIS, node=2)
    assert path.read_bytes() == first
    assert stale() == []
    assert stale(lang="zh") == [path]
    edited = pptx.Presentation(path)
    edited.slides[0].shapes.title.text = "Mine"
    edited.save(path)
    assert stale() == [path]
    for damaged in (b"", first[:-30], first[:100] + bytes(50) + first[150:]):
        path.write_bytes(damaged)
        assert stale() == [path]


def test_the_stamp_is_a_standard_property_and_the_archive_has_no_comment(coarse_pictures):
    slides_of(TENNIS, node=2)
    assert pptx.Presentation("slides.pptx").core_properties.identifier
    with ZipFile("slides.pptx") as archive:
        assert archive.comment == b""


def test_a_saved_tree_has_its_scores_in_the_notes(coarse_pictures):
    treeviz.save(treeviz.build(TENNIS, max_depth=1), "tree.json")
    assert "0.152" in notes_of(slides_of("tree.json")[1])


def test_the_theme_auto_gives_a_light_deck(coarse_pictures):
    [*_, slide] = slides_of(TENNIS, max_depth=0, theme="auto")
    assert min(slide.slide_layout.slide_master.background.fill.fore_color.rgb) > 200


def test_users_text_stays_text(coarse_pictures):
    Path("t.csv").write_text("<a:t>&\x01,y\np,yes\np,yes\nq,no\nq,no\n")
    slide = slides_of("t.csv", encoding="utf-8")[1]
    assert r"<a:t>&\x01" in slide.shapes.title.text
    assert r"<a:t>&\x01" in notes_of(slide)


@pytest.mark.parametrize(
    ("options", "message"), [({}, "add --steps"), ({"steps": True, "page": "a4"}, "16:9")]
)
def test_what_a_deck_cannot_be_is_refused(options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        treeviz.render(TENNIS, "slides.pptx", **options)


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pptx", None)
    monkeypatch.delitem(sys.modules, "treeviz.output.powerpoint", raising=False)
    with pytest.raises(treeviz.TreevizError, match="pip install"):
        slides_of(TENNIS)
