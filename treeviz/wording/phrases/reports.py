"""Phrases of traces and worked solutions."""

PHRASES = {
    # Traces
    "step": ("Node {number}, level {depth}: {path}", "结点 {number}，第 {depth} 层：{path}"),
    "root": ("the root", "根结点"),
    "holds": ("{samples}: {ids} ({counts})", "{samples}：{ids}（{counts}）"),
    "entropy_is": ("Entropy {value}", "信息熵 {value}"),
    "chosen": ("chosen", "选中"),
    "split_on": ("Split on {attribute}.", "按 {attribute} 划分。"),
    "tie_leftmost": (
        "{names} tie; the leftmost column wins.",
        "{names} 并列，取最靠左的一列。",
    ),
    "tie_preferred": ("{names} tie; the preferred one wins.", "{names} 并列，取优先指定者。"),
    "model_choice": (
        "The model chose this split, though another scores better.",
        "此划分由模型选定，并非得分最优者。",
    ),
    "branch": ("branch", "分支"),
    "leaf_because": ("Leaf {label} ({reason}).", "叶结点 {label}（{reason}）。"),
    "not_followed": (
        "The {n} node below is left out.|The {n} nodes below are left out.",
        "其下 {n} 个结点从略。",
    ),
    "partition": ("Final partition", "最终划分"),
    "path": ("path", "路径"),
    "label": ("class", "类别"),
    "labels": ("samples' classes", "样本类别"),
    "kept_pre": (
        "Pre-pruning allows it: validation accuracy rises from {as_leaf} to {as_split}.",
        "预剪枝：划分使验证集精度从 {as_leaf} 升至 {as_split}，故划分。",
    ),
    "kept_post": (
        "Post-pruning keeps it: validation accuracy is {as_split}, and {as_leaf} as a leaf.",
        "后剪枝：剪枝前验证集精度 {as_split}，剪枝后 {as_leaf}，未提高，故保留。",
    ),
    # Worked solutions
    "rounding": (
        "Each result is worked from unrounded numbers, so a last digit may differ from a book's.",
        "各结果由未舍入的数算得，末位可能与书中不同。",
    ),
    "branches_left_out": (
        "{n} lighter branch is left out.|{n} lighter branches are left out.",
        "另有 {n} 个较小的分支从略。",
    ),
    "choice": ("Choice", "选择"),
    "one_value": (
        "It has one value here, so it separates nothing and its gain is 0.",
        "在此结点只有一个取值，无法划分，信息增益为 0。",
    ),
    "known_one_class": (
        "The samples that have a value are of one class, so its gain is 0.",
        "无缺失值的样本同属一类，信息增益为 0。",
    ),
    "lacking": (
        "Missing in {ids}. The other samples ({counts}) give:",
        "样本 {ids} 缺失该属性。无缺失值的样本（{counts}）：",
    ),
    "midpoints": (
        "There is {n} midpoint:|Of the {n} midpoints, the best wins, or the lowest that ties:",
        "共 {n} 个候选划分点，并列时取最小者：",
    ),
    "best_midpoints": (
        "Of the {n} midpoints tried, these are the best {shown}:",
        "共 {n} 个候选划分点，其中最优的 {shown} 个：",
    ),
    "threshold": ("threshold", "划分点"),
    "best": ("best", "最优"),
    "weighted_entropy": ("Weighted entropy: ", "加权信息熵："),
    "weighted_gini": ("Weighted Gini: ", "加权基尼值："),
    "gini_index": ("Gini index: ", "基尼指数："),
    "average_gain": (
        "The average gain is {value}. Of the candidates that reach it, the highest ratio wins.",
        "平均信息增益为 {value}。在不低于平均的属性中取增益率最高者。",
    ),
}
