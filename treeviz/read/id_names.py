"""The names that columns of IDs go by. Their cells are kept as written."""

import re

from treeviz.table.schema import INDEX_NAME

PLAIN_ID_NAMES = {"id", "rid", "编号", "序号", "編號", "序號", "样本编号"}
_ID_NAMES = {*PLAIN_ID_NAMES, INDEX_NAME, "no.", "#", "学号", "工号", "rownames", "uuid"}
_ID_ENDING = re.compile(r".*([\W_][Ii][Dd]|[a-z]I[Dd]|[^\x00-\x7f][Ii][Dd]|编号)")


def is_id_name(name: str) -> bool:
    return name.casefold() in _ID_NAMES or bool(_ID_ENDING.fullmatch(name))
