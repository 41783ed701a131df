"""The data in an explorer page, read without a browser."""

import json
import re
from itertools import accumulate, pairwise

import treeviz


def page_data(source, **options):
    page = treeviz.draw(source, "html", **options).decode()
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    return _unpacked(data, data["digits"])


def appearances_by_node(data):
    """The keys are each node's side and number."""
    return {
        (node["side"], node["number"]): data["appearances"][node["table"]][node["row"]]
        for node in data["nodes"]
    }


def _unpacked(value, digits):
    if isinstance(value, list):
        return [_unpacked(each, digits) for each in value]
    if not isinstance(value, dict):
        return value
    value = {key: _unpacked(each, digits) for key, each in value.items()}
    match value:
        case {"fields": fields}:
            rows = zip(*fields.values(), strict=True)
            records = [dict(zip(fields, row, strict=True)) for row in rows]
            return [record.pop("others", {}) | record for record in records]
        case {"lengths": lengths, "items": items}:
            return [items[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]
        case {"count": count, "width": width, "text": text}:
            codes = [_number(text[at * width : (at + 1) * width], digits) for at in range(count)]
            return [value["values"][code] for code in codes] if "values" in value else codes
    return value


def _number(text, digits):
    return sum(digits.index(digit) * len(digits) ** at for at, digit in enumerate(text[::-1]))
