"""Text is never drawn as gibberish."""

import pytest

import treeviz
from tests.support.sheets import NAMES, POTS, SEEDS, as_text
from treeviz import TreevizError

ENGLISH = as_text(SEEDS)
WORDS = ("Soil", "Light", "Sprouted", "clay", "loam", "sand", "sun", "shade", "yes", "no")
TRANSLATIONS = {
    "cp1250": "Podłoże Światło Wzeszło ił próchnica żwir słońce cień tak nie",
    "cp1254": "Toprak Işık Çimlendi kil tınlı kum güneş gölge evet hayır",
    "cp1253": "Έδαφος Φως Φύτρωσε πηλός χώμα άμμος ήλιος σκιά ναι όχι",
    "cp1255": "אדמה אור נבט חרסית חמרה חול שמש צל כן לא",
    "cp1256": "التربة الضوء نبت طين طمي رمل شمس ظل نعم لا",
    "cp874": "ดิน แสง งอก ดินเหนียว ดินร่วน ทราย แดด ร่ม ใช่ ไม่",
}


@pytest.mark.parametrize("encoding", TRANSLATIONS)
def test_the_code_pages_of_windows_are_recognised(table, encoding):
    words = dict(zip(WORDS, TRANSLATIONS[encoding].split(), strict=True))
    text = as_text([[words[cell] for cell in row] for row in SEEDS], ";")
    tree = treeviz.build(table(text.encode(encoding)))
    assert (tree.root.split, tree.schema.classes) == (words["Soil"], (words["no"], words["yes"]))


@pytest.mark.parametrize("word", ["café", "£5 bag", "a – b", "20°C", "£–£", "naïve", "“x”"])
def test_english_with_a_few_signs_is_western(table, word):
    tree = treeviz.build(table(ENGLISH.replace("clay", word).encode("cp1252")))
    assert tree.schema.attributes[0].values[0] == word


@pytest.mark.parametrize(
    ("encoding", "yes", "no"),
    [
        ("gb18030", "是", "否"),
        ("gb18030", "男", "女"),
        ("cp949", "예", "아니오"),
        ("cp1255", "כן", "לא"),
    ],
)
def test_two_words_are_read_right_or_asked_about(table, encoding, yes, no):
    path = table(ENGLISH.replace("yes", yes).replace("no", no).encode(encoding))
    try:
        tree = treeviz.build(path)
    except TreevizError as question:
        assert f'"{no}" with --encoding {encoding}' in str(question)
        tree = treeviz.build(path, encoding=encoding)
    assert tree.schema.classes == (no, yes)


def test_words_far_into_a_file_decide_its_encoding(table):
    late = [["青绿色的土壤", "阳光充足", "没有发芽"], ["乌黑色的土壤", "没有阳光", "已经发芽"]]
    tree = treeviz.build(table(as_text([NAMES, *POTS * 300, *late * 3]).encode("gbk")))
    assert tree.schema.classes == ("no", "yes", "没有发芽", "已经发芽")


def test_a_few_names_over_many_numbers_are_enough(table):
    rows = [[n * 7 % 50, n * 131, n % 2] for n in range(200)]
    path = table(as_text([["年龄", "收入", "类别"], *rows]).encode("gbk"))
    assert treeviz.build(path).schema.target == "类别"
