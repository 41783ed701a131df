"""The fonts that figures ask for. DOT names the same ones on every platform."""

import sys

FONT = "Arial,Noto Sans CJK SC,Microsoft YaHei,PingFang SC,sans-serif"
# <b> moves a cell's baseline, and a bold face does not.
BOLD_FONT = FONT + " Bold"
FONT_STACK = "Arial,Helvetica,'Noto Sans CJK SC','Microsoft YaHei','PingFang SC',sans-serif"

# Pango on Windows falls back only to fonts that are named. These come with Windows, and add Korean,
# Japanese, traditional Chinese, Thai, the scripts of India, and symbols.
_WINDOWS_FONT = (
    "Arial,Microsoft YaHei,Malgun Gothic,Yu Gothic,Microsoft JhengHei,Leelawadee UI,Nirmala UI,"
    "Segoe UI,Segoe UI Symbol,Segoe UI Emoji,Noto Sans CJK SC,sans-serif"
)


def platform_fonts() -> tuple[str, str]:
    """The regular and the bold font, as this platform's Graphviz needs them named."""
    if sys.platform == "darwin":
        # Quartz takes one PostScript name, and finds other fonts itself for what that one lacks.
        return "ArialMT", "Arial-BoldMT"
    if sys.platform == "win32":
        return _WINDOWS_FONT, f"{_WINDOWS_FONT} Bold"
    return FONT, BOLD_FONT


def with_platform_fonts(dot: str) -> str:
    for common, own in zip((FONT, BOLD_FONT), platform_fonts(), strict=True):
        # A font is named as an attribute, or in a drawing operation after its length.
        dot = dot.replace(f'="{common}"', f'="{own}"')
        dot = dot.replace(f" {len(common)} -{common}", f" {len(own)} -{own}")
    return dot
