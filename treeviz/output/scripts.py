"""These patterns find the scripts that need a font or a direction of their own in a document."""

import re

CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_WITHIN_A_NAME = "(?: ?[-0-9'\"/_\u200c\u200d]+ ?| )"
RIGHT_TO_LEFT_WORDS = re.compile(f"({_RIGHT_TO_LEFT}+(?:{_WITHIN_A_NAME}{_RIGHT_TO_LEFT}+)*)")
