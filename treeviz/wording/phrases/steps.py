"""Phrases of the captions of `render --steps`."""

PHRASES = {
    "step_sentence": ("{text}. ", "{text}。"),
    "step_between": ("; ", "；"),
    # Asking
    "step_unknown": ("?", "？"),
    "step_ask": (
        "What is the best split of {n} sample?|What is the best split of these {n} samples?",
        "这 {n} 个样本的最优划分是什么？",
    ),
    "step_candidates": ("Candidates: {names}", "候选属性：{names}"),
    # Answering
    "step_best_gain": ("highest gain", "信息增益最大"),
    "step_best_gain-ratio": ("highest gain ratio", "增益率最大"),
    "step_best_gini": ("lowest Gini index", "基尼指数最小"),
    "step_best_variance": ("largest fall in variance", "方差减少量最大"),
    "step_best_eligible": ("{best} of those that qualify", "在合格的候选属性中{best}"),
    "step_wins": ("{candidate} has the {best}: {score}", "选择 {candidate}：{best}，为 {score}"),
    "step_tie_first": (
        "{candidate} ties for the {best}, {score}, and comes first",
        "选择 {candidate}：{best}（{score}），并列时取靠前者",
    ),
    "step_tie_preferred": (
        "{candidate} ties for the {best}, {score}, and is preferred",
        "选择 {candidate}：{best}（{score}），并列时取指定优先者",
    ),
    "step_forced": ("The first split is forced: {candidate}", "首次划分为人工指定：{candidate}"),
    "step_splits": ("The tree splits on {candidate}", "按 {candidate} 划分"),
    "step_branches": ("New branches: {names}", "新的分支：{names}"),
    # Pre-pruning
    "step_accuracy": ("Validation accuracy {before} → {after}", "验证集精度 {before} → {after}"),
    "step_rmse": ("Validation RMSE {before} → {after}", "验证集均方根误差 {before} → {after}"),
    "step_kept": ("{change}, so the split is kept", "{change}，故予以划分"),
    "step_no_better": ("{change}, which is no better", "{change}，没有改善"),
    "step_refused": (
        "{candidate} is best, but is pruned, so this is a leaf: {answer}",
        "{candidate} 最优，但因剪枝不予划分，标记为叶结点：{answer}",
    ),
    # Pruning the grown tree
    "step_grown": ("The tree is fully grown, with {n} nodes", "决策树生成完毕，共 {n} 个结点"),
    "step_post": (
        "Pruning follows, from the bottom: a split goes if a leaf does better in validation",
        "下面自底向上后剪枝：若换成叶结点在验证集上表现更好，则剪枝",
    ),
    "step_errors": (
        "Pruning follows, from the bottom, by the errors that each subtree is estimated to make",
        "下面按各子树的估计错误数，自底向上剪枝",
    ),
    "step_cost": (
        "Pruning follows: as α, the cost of a leaf, rises, the weakest link is cut first",
        "下面进行代价复杂度剪枝：随着每个叶结点的代价 α 增大，先剪去最弱的子树",
    ),
    "step_cut": (
        "The split on {attribute} is cut, and becomes a leaf: {answer}",
        "剪去 {attribute} 的划分，替换为叶结点：{answer}",
    ),
    "step_weakest": (
        "From α = {alpha}, it is not worth the leaf that it adds"
        "|From α = {alpha}, it is not worth the {n} leaves that it adds",
        "α ≥ {alpha} 时，它减少的不纯度抵不上多出的 {n} 个叶结点的代价",
    ),
    "step_collapsed": (
        "Training errors: {as_leaf} as a leaf, and no fewer as a subtree",
        "作叶结点有 {as_leaf} 个训练错误，作子树并不更少",
    ),
    "step_estimates": (
        "Estimated errors: {as_leaf} as a leaf, {as_split} as a subtree",
        "估计错误数：作叶结点 {as_leaf}，作子树 {as_split}",
    ),
    "step_pruned_below": (
        "The subtree is judged after any cuts inside it",
        "子树按其内部剪枝后的结果计",
    ),
    "step_to_raise": (
        "The split on {old} is to give way to its heaviest branch",
        "{old} 的划分将由其样本最多的分支取代",
    ),
    "step_errors_now": (
        "Estimated errors: {errors}, after any cuts inside it",
        "估计错误数（按其内部剪枝后的结果计）：{errors}",
    ),
    "step_raised": ("{new} is raised in place of {old}", "子树提升：{new} 取代 {old}"),
    "step_errors_raised": (
        "It takes all the samples, and is pruned again. Estimated errors {before} → {after}",
        "它接收全部样本并重新剪枝。估计错误数 {before} → {after}",
    ),
    # The last frame
    "step_finished": (
        "The finished tree is one leaf|The finished tree has {n} nodes",
        "最终的决策树共 {n} 个结点",
    ),
    "step_pruned": (
        "The pruned tree keeps {n} of the {grown} nodes",
        "剪枝后的决策树保留 {grown} 个结点中的 {n} 个",
    ),
    "step_unseen_cuts": ("Some cuts were inside the folded subtrees", "部分剪枝发生在折叠的子树中"),
    "step_uncut": ("Pruning finds nothing to cut", "没有需要剪去的子树"),
}
