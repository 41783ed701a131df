"""Phrases of the outline."""

PHRASES = {
    "outline_all": ("all", "全部"),
    "outline_branch": ("branch", "分支"),
    "outline_answer": ("class", "类别"),
    "outline_scores": ("{score} of each candidate", "各候选属性的{score}"),
    "outline_others": ("best other", "其余最优"),
    "outline_columns": (
        "Of {total} attributes, the {shown} that matter most have a column",
        "{total} 个属性中，只列出最重要的 {shown} 个",
    ),
    "outline_barred": ("A score in brackets could not win", "括号中的候选属性不能当选"),
    "outline_tied": ("A dashed score ties with the winner", "虚线框中的候选属性与当选者并列"),
    "outline_wins": (
        "% is how often it wins when the samples are drawn again",
        "% 为重采样后该属性当选的比例",
    ),
    "outline_folded": ("folded", "折叠"),
}
