"""The fonts that figures ask for."""

FONT = "Arial,Noto Sans CJK SC,Microsoft YaHei,PingFang SC,sans-serif"
# <b> moves a cell's baseline, and a bold face does not.
BOLD_FONT = FONT + " Bold"
FONT_STACK = "Arial,Helvetica,'Noto Sans CJK SC','Microsoft YaHei','PingFang SC',sans-serif"
