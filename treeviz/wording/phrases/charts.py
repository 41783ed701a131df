"""Phrases of the charts on splits."""

PHRASES = {
    "chart_missing": ("n/a", "缺失"),
    "chart_gain": ("gain", "增益"),
    "chart_rival": ("vs {rival}", "对比 {rival}"),
    "chart_means": ("Strokes: each branch's mean", "粗线：各分支的均值"),
    "chart_weights": ("Bars: total weights", "条形：权重之和"),
    "curve_entropy": ("Curve: each threshold's gain", "曲线：各划分点的信息增益"),
    "curve_gini": ("Curve: each threshold's fall in Gini", "曲线：各划分点的基尼指数减少量"),
    "curve_variance": (
        "Curve: each threshold's gain (fall in variance)",
        "曲线：各划分点的增益，即方差减少量",
    ),
    "chart_dashes": ("Dashes: the best other attribute", "虚线：其余属性中的最优者"),
}
