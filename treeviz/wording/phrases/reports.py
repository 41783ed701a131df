"""Phrases of traces, which worked solutions use too."""

PHRASES = {
    "step": ("Node {number}, level {depth}: {path}", "结点 {number}，第 {depth} 层：{path}"),
    "root": ("the root", "根结点"),
    "holds": ("{samples}: {ids} ({counts})", "{samples}：{ids}（{counts}）"),
    "entropy_is": ("Entropy {value}", "信息熵 {value}"),
    "gini_is": ("Gini {value}", "基尼值 {value}"),
    "variance_is": ("Variance {value}", "方差 {value}"),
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
    "kept_pre_numeric": (
        "Pre-pruning allows it: validation RMSE falls from {as_leaf} to {as_split}.",
        "预剪枝：划分使验证集均方根误差从 {as_leaf} 降至 {as_split}，故划分。",
    ),
    "kept_post_numeric": (
        "Post-pruning keeps it: validation RMSE is {as_split}, and {as_leaf} as a leaf.",
        "后剪枝：剪枝前验证集均方根误差 {as_split}，剪枝后 {as_leaf}，未降低，故保留。",
    ),
    "kept_errors": (
        "Pruning keeps it: estimated errors are {as_split}, and {as_leaf} as a leaf.",
        "估计错误数作子树 {as_split}，作叶结点 {as_leaf}，故不剪枝。",
    ),
    "kept_cost": (
        "Pruning keeps it: it is worth its leaves until α = {alpha}.",
        "α 达到 {alpha} 之前，此划分都值得保留，故不剪枝。",
    ),
    "average_gain": ("Average gain: ", "平均信息增益："),
    "cannot_win": (
        "{names} cannot win: {meaning}.|None of {names} can win. For each, {meaning}.",
        "{names} 不能入选：{meaning}。",
    ),
    "forced_wins": (
        "This split was forced, and would have won anyway.",
        "此划分为人工指定，它本来也是最优者。",
    ),
    "forced_loses": (
        "This split was forced. Otherwise {best} would have won.",
        "此划分为人工指定，否则应选 {best}。",
    ),
    "forced_alone": (
        "This split was forced. Otherwise the root would be a leaf.",
        "此划分为人工指定，否则根结点即为叶结点。",
    ),
    "was_raised": (
        "This node first split on {attribute}, with {errors} estimated errors. Pruning raised its "
        "heaviest branch in its place. The scores are those of all the samples now here.",
        "此结点原按 {attribute} 划分，估计错误数为 {errors}。剪枝时将其最大的分支提升上来取而代之。"
        "各得分按现有的全部样本计算。",
    ),
    "chosen_before_a_raise": (
        "This split was chosen on fewer samples, before its subtree was raised.",
        "此划分选定于子树提升之前，当时样本较少。",
    ),
    "grown_then_cut": (
        "As grown it splits on {attribute}, and pruning cuts that split.",
        "生成时按 {attribute} 划分，随后被剪去。",
    ),
    "not_allowed": (
        "The best split is on {attribute}, and pre-pruning does not allow it.",
        "最优划分属性为 {attribute}，但预剪枝禁止划分。",
    ),
    # The table of alpha
    "pruning": ("Pruning", "剪枝"),
    "path_of_trees": (
        "There is {n} tree to choose from:|"
        "As α rises, pruning gives {n} trees. Each is best from its α (rounded up) to the next:",
        "α 逐渐增大，依次得到 {n} 棵子树，每棵自其 α（已向上舍入）起为最优：",
    ),
    "leaves_column": ("leaves", "叶结点数"),
    "cost_column": ("mean impurity", "平均不纯度"),
    "validated_column": ("cross-validated error", "交叉验证误差"),
    "standard_error_column": ("standard error", "标准误"),
    "lowest_error": ("lowest", "误差最小"),
    "class_loss": ("the share of wrong classes", "错误率"),
    "squared_loss": ("the mean squared error", "均方误差"),
    "one_standard_error": (
        "The error is {loss} over {folds} folds. The lowest, plus its standard error: ",
        "误差为 {folds} 折交叉验证的{loss}。最小误差加一个标准误：",
    ),
    "alpha_chosen": (
        "The smallest tree within that limit is chosen: α = {alpha}.",
        "取误差不超过此值的最小子树：α = {alpha}。",
    ),
    "alpha_given": ("α = {alpha} was given.", "α = {alpha} 为给定值。"),
    "too_few_for_alpha": (
        "The samples are too few to choose α by cross-validation, so the tree stays as grown.",
        "样本过少，无法用交叉验证选择 α，故不剪枝。",
    ),
}
