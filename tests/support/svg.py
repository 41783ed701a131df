"""Reading a drawn figure back: its cards, with their text and geometry."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

import treeviz

NAMESPACE = "{http://www.w3.org/2000/svg}"


@dataclass
class Drawn:
    texts: list
    left: float
    top: float
    right: float
    bottom: float
    dashed: bool

    @property
    def centre(self):
        return (self.left + self.right) / 2

    @property
    def number(self):
        return next((int(text[1:]) for text in self.texts if re.fullmatch(r"#\d+", text)), None)


def texts_of(element):
    return [text.text.replace("\xa0", " ") for text in element.iter(f"{NAMESPACE}text")]


def all_text(source, **options):
    return texts_of(ElementTree.fromstring(treeviz.draw(source, **options)))


def cards_of(source, **options):
    cards = []
    for group in ElementTree.fromstring(treeviz.draw(source, **options)).iter(f"{NAMESPACE}g"):
        outline = group.find(f"{NAMESPACE}path")
        if group.get("class") == "node" and outline is not None:
            numbers = list(map(float, re.findall(r"-?[\d.]+", outline.get("d"))))
            xs, ys = numbers[::2], numbers[1::2]
            dashed = outline.get("stroke-dasharray") is not None
            cards.append(Drawn(texts_of(group), min(xs), min(ys), max(xs), max(ys), dashed))
    return cards


def by_number(source, **options):
    return {card.number: card for card in cards_of(source, **options)}
