"""Phrases of the explorer."""

PHRASES = {
    "page_limit": (
        "This page holds the top {shown:,} of {total:,} nodes; --node N starts lower.",
        "本页只含 {total:,} 个结点中上层的 {shown:,} 个；可用 --node N 查看其余部分。",
    ),
    "other_value": ("another value", "其他取值"),
    "ui_search": ("Find a sample ID", "查找样本编号"),
    "ui_not_found": ("No sample here has that ID.", "没有这个编号的样本。"),
    "ui_no_node": ("This page has no such node.", "本页没有这个结点。"),
    "ui_previous": ("Previous change (p)", "上一处改变（p）"),
    "ui_next": ("Next change (n)", "下一处改变（n）"),
    "ui_in": ("Zoom in (+)", "放大（+）"),
    "ui_out": ("Zoom out (-)", "缩小（-）"),
    "ui_fit": ("Fit", "全图"),
    "ui_start": ("Back to the first view (Home)", "回到初始视图（Home）"),
    "ui_overview": ("The whole tree: click to go there", "全树缩略图：点击可移到该处"),
    "ui_fold": ("Fold (Space)", "折叠（空格）"),
    "ui_report": ("Flips and rules", "预测改变与规则"),
    "ui_flips": ("Flips", "预测改变"),
    "ui_way": ("the way of sample {{n}}", "样本 {{n}} 的路径"),
    "ui_ends": ("Where sample {{n}} ends", "样本 {{n}} 所到的叶结点"),
    "ui_old_ends": (
        "Where the old table's sample {{n}} ends",
        "旧表的样本 {{n}} 在旧树中所到的叶结点",
    ),
    "ui_close": ("Close", "关闭"),
    "ui_path": ("Path", "路径"),
    "ui_rows": ("Rows", "数据行"),
    "ui_more_rows": ("More rows", "更多行"),
}
