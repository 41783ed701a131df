"""Phrases of worked solutions and exercises."""

PHRASES = {
    "sentences": (" ", ""),
    "full_stop": (". ", "。"),
    "semicolon": ("; ", "；"),
    "the_tree": ("The tree", "决策树"),
    # What is given
    "id_column": ("ID", "编号"),
    "weight_column": ("weight", "权重"),
    "table_too_large": (
        "The table is not printed: it has over {rows} rows or {attributes} attributes.",
        "数据表超过 {rows} 行或 {attributes} 个属性，从略。",
    ),
    "validation_rows": ("The validation samples:", "验证集："),
    "rounding": (
        "Results use unrounded numbers. ≈ marks where the rounded ones give another last digit.",
        "各结果由未舍入的数算得。用前面已舍入的数验算时末位不符的，以 ≈ 标出。",
    ),
    # A node's table
    "attribute_column": ("attribute", "属性"),
    "value_column": ("value", "取值"),
    "counts_column": ("class counts, largest first", "各类样本数（从多到少）"),
    "count_column": ("n", "样本数"),
    "weighted_column": ("weighted", "加权熵"),
    "weighted_entropy_column": ("weighted entropy", "加权信息熵"),
    "weighted_gini_column": ("weighted Gini", "加权基尼值"),
    "weighted_variance_column": ("weighted variance", "加权方差"),
    "gini_index_column": ("Gini index", "基尼指数"),
    "error_column": ("squared error", "平方误差"),
    "penalty_column": ("penalty", "修正量"),
    "known_row": ("(all known)", "（无缺失）"),
    "missing_row": ("(missing)", "（缺失）"),
    "choice": ("Choice", "划分选择"),
    "branch_to": ("{branch} → node {number}", "{branch} → 结点 {number}"),
    "shared_out": (
        "Samples with no value for it ({ids}) go down every branch, in the shares ",
        "缺失该属性的样本（{ids}）进入所有分支，权重依次乘以",
    ),
    "branches_left_out": (
        "{n} lighter branch is left out.|{n} lighter branches are left out.",
        "另有 {n} 个较小的分支从略。",
    ),
    # A candidate in full
    "count_and_mean": ("n = {n}, mean {mean}", "{n} 个，均值 {mean}"),
    "one_value": (
        "It has no two values here, so it separates nothing.",
        "在此结点没有两个不同的取值，无法划分。",
    ),
    "known_alike": (
        "The samples that have a value for it share one target, so it separates nothing.",
        "无缺失值的样本标记相同，无法划分。",
    ),
    "lacking": (
        "Missing in {ids}. The other samples ({counts}) give:",
        "样本 {ids} 缺失该属性。无缺失值的样本（{counts}）：",
    ),
    "weighted_entropy": ("Weighted entropy: ", "加权信息熵："),
    "weighted_gini": ("Weighted Gini: ", "加权基尼值："),
    "weighted_variance": ("Weighted variance: ", "加权方差："),
    "gini_index": ("Gini index: ", "基尼指数："),
    "squared_error_is": ("Squared error: ", "平方误差："),
    "fall_is": ("Fall in variance: ", "方差减少量："),
    "penalty_is": (
        "Penalty for choosing among {n} thresholds: ",
        "从 {n} 个划分点中选择，增益的修正量：",
    ),
    # Thresholds and divisions
    "midpoints": (
        "Of the {n} midpoints, the best wins, or the lowest that ties.",
        "共 {n} 个候选划分点，取最优者，并列时取最小者。",
    ),
    "divisions": (
        "Of the {n} divisions in two, the best wins.",
        "共 {n} 种二分方式，取最优者。",
    ),
    "ordered_by_mean": (
        "The values are put in order of their means, and that list is cut at each place.",
        "将各取值按均值排序，依次在每一处分开。",
    ),
    "ordered_by_share": (
        "The values are put in order of their share of one class, and that list is cut at each "
        "place.",
        "将各取值按某一类所占的比例排序，依次在每一处分开。",
    ),
    "ordered_by_majority": (
        "The values are too many to try every division. They are put in order of their share of "
        "the commonest class, and that list is cut at each place, which may miss the best.",
        "取值过多，无法穷举。将各取值按多数类所占的比例排序，依次在每一处分开，所得未必最优。",
    ),
    "least_side": ("Each side needs at least {n} of the samples.", "每侧至少须有 {n} 个样本。"),
    "best_listed": ("These are the best {n}.", "下表为最优的 {n} 个。"),
    "lowered": (
        "C4.5 moves {midpoint} down to {value}, the table's largest value that is not above it.",
        "C4.5 将 {midpoint} 下移至 {value}，即全表中不超过它的最大取值。",
    ),
    "threshold": ("threshold", "划分点"),
    "division": ("division", "二分方式"),
    "first_set": ("first set", "前一组"),
    "second_set": ("second set", "后一组"),
    "best": ("best", "最优"),
    "thresholds_of": ("thresholds of {attribute}", "{attribute} 的划分点"),
    "divisions_of": ("divisions of {attribute}", "{attribute} 的二分方式"),
    # Pruning by validation samples
    "how_pre": (
        "From the top, a split is made only if it improves the whole tree's {quality} on the "
        "validation samples.",
        "自上而下，仅当划分能改善整棵树的验证集{quality}时才划分。",
    ),
    "how_post": (
        "From the bottom, a split becomes a leaf only if that improves the whole tree's {quality} "
        "on the validation samples.",
        "自下而上，仅当剪为叶结点能改善整棵树的验证集{quality}时才剪枝。",
    ),
    "arriving_column": ("samples here", "验证样本"),
    "right_column": ("right", "分对"),
    "if_leaf": ("{what} as a leaf", "不划分时{what}"),
    "if_split": ("{what} if split", "划分后{what}"),
    "no_ids": ("none", "无"),
    "kept_cell": ("split", "划分"),
    "cut_cell": ("leaf", "剪枝"),
    # Pruning by estimated errors
    "errors_rule": (
        "A leaf of N samples, e of them wrong, is estimated to make E(N, e) errors: the upper "
        "limit at confidence {c}. A subtree's estimate, E(T), is the sum of its "
        "branches'. From the bottom up, the simpler choice is taken unless its estimate is over "
        "{allowance} higher.",
        "含 N 个样本、其中 e 个分错的叶结点，其估计错误数 E(N, e) 取置信因子 {c} 下的上限。"
        "子树的估计错误数 E(T) 为各分支之和。自下而上比较，"
        "只要较简单者的估计值高出不超过 {allowance}，就取较简单者。",
    ),
    "where": (", where ", "，其中"),
    "estimate_limits": (
        "For e between 0 and 1, interpolate. Where e + 0.5 reaches N, the estimate is N.",
        "e 在 0 与 1 之间时用线性插值；e + 0.5 不小于 N 时，估计值为 N。",
    ),
    "node_number": ("Node {number}", "结点 {number}"),
    "as_a_leaf": ("As a leaf: ", "作叶结点："),
    "as_a_subtree": ("As a subtree: ", "作子树："),
    "as_raised": ("With its heaviest branch raised in its place: ", "将最大的分支提升上来："),
    "wrong_as_leaf": ("Training errors as a leaf: {n}", "作叶结点的训练错误数：{n}"),
    "wrong_as_subtree": ("Training errors in its subtree's leaves: ", "子树各叶结点的训练错误数："),
    "verdict_kept": ("The split stays.", "保留此划分。"),
    "verdict_cut": ("It becomes a leaf.", "剪为叶结点。"),
    "verdict_collapsed": (
        "The subtree makes no fewer, so it collapses to a leaf.",
        "子树不能减少训练错误，故收缩为叶结点。",
    ),
    "cut_below_a_raise": (
        "It became a leaf with {as_leaf} estimated errors, against {as_split} as a subtree. "
        "A subtree above it was raised, so these need not be for the samples that it has now.",
        "估计错误数作叶结点 {as_leaf}，作子树 {as_split}，故剪为叶结点。"
        "其上方发生过子树提升，这两个数未必对应现有的样本。",
    ),
    "collapsed_below_a_raise": (
        "It collapsed to a leaf with {as_leaf} training errors, against {as_split} as a subtree. "
        "That was before a subtree above it was raised, which may have brought it more samples.",
        "训练错误数作叶结点 {as_leaf}，作子树 {as_split}，故收缩为叶结点。"
        "其后上方发生了子树提升，样本可能有所增加。",
    ),
    # Pruning by cost
    "cost_rule": (
        "A leaf costs R(t), its impurity times its share of the samples, plus α. A subtree's R(T) "
        "is the sum over its leaves. It is cut once α reaches g(t), the fall in R for each leaf "
        "that it adds, and the lowest g(t) goes first.",
        "叶结点的代价为 R(t)（不纯度乘以样本所占比例）加 α，子树的 R(T) 为其各叶结点之和。"
        "g(t) 为子树每多一个叶结点所减少的 R；α 达到 g(t) 时剪去该子树，g(t) 最小者先剪。",
    ),
    "cut_with_leaves": (
        "Node {number}, with {n} leaves: ",
        "结点 {number}（{n} 个叶结点）：",
    ),
    # Exercises
    "task": ("Task", "题目"),
    "from_the_file": (
        "Work from the data file that comes with this sheet: {n} samples, and the attributes "
        "{names}.",
        "数据见随题所附的文件：{n} 个样本，属性为 {names}。",
    ),
    "task_tree": (
        "Grow a decision tree that predicts {target}. Fill in a table for each node that you "
        "split, to {n} decimals. You may need fewer tables than are printed, or more. Leave out an "
        "attribute that has only one value at the node.",
        "生成预测 {target} 的决策树。每划分一个结点填写一张表，保留 {n} 位小数。"
        "所附空表未必恰好够用，可自行增减；在结点上只剩一个取值的属性不必填写。",
    ),
    "task_node": (
        "Find what a decision tree for {target} does at this node. Work to {n} decimals.",
        "求预测 {target} 的决策树在此结点应如何处理，保留 {n} 位小数。",
    ),
    "how_gain": (
        "Split on the highest information gain, in bits.",
        "选信息增益最大的属性划分，对数以 2 为底。",
    ),
    "how_gain-ratio": (
        "Of the attributes with at least the average gain, in bits, split on the highest gain "
        "ratio: the gain divided by IV, the entropy of the branches' sizes.",
        "在信息增益不低于平均的属性中，选增益率（增益除以固有值 IV）最高者划分，对数以 2 为底。",
    ),
    "how_gini": ("Split on the lowest Gini index.", "选基尼指数最小的属性划分。"),
    "how_variance": (
        "Split on the greatest fall in variance, which is the least squared error. A variance is "
        "divided by the number of samples.",
        "选方差减少量最大（即平方误差最小）的属性划分。方差以样本数为分母。",
    ),
    "how_multiway": (
        "A category gets a branch for each value.",
        "离散属性的每个取值各成一个分支。",
    ),
    "how_binary": (
        "Divide a category's values into the best two sets, or any two that tie.",
        "离散属性的取值按最优方式分为两组，并列时任取其一。",
    ),
    "how_thresholds": (
        "Cut a numeric attribute at the best midpoint between neighbouring values, or the lowest "
        "that ties.",
        "连续属性取相邻取值的中点为候选划分点，选最优者，并列时取最小者。",
    ),
    "how_c45_thresholds": (
        "Cut a numeric attribute at the midpoint with the highest gain, or the lowest that ties, "
        "then move it down to a value of the table. Each side needs a tenth of the samples divided "
        "by the number of classes, but never over 25. With k thresholds allowed among n samples, "
        "take log2(k)/n off the gain. If none is left, leave the attribute out.",
        "连续属性取信息增益最大的中点（并列时取最小者），再下移至表中的取值。"
        "每侧样本数须达到样本数的十分之一除以类别数（至多要求 25 个）。"
        "n 个样本中有 k 个可用划分点时，增益减去 log2(k)/n；不再为正则不作候选。",
    ),
    "how_missing": (
        "? is a missing value. Score an attribute on the samples that have it, and multiply by "
        "their share. The others go down every branch, in proportion.",
        "? 为缺失值。用无缺失值的样本计算，再乘以其所占比例；有缺失值的样本按比例进入各分支。",
    ),
    "how_root": ("The root must split on {attribute}.", "根结点指定按 {attribute} 划分。"),
    "how_min_leaf": (
        "A split needs two branches of {n} or more samples.",
        "划分须有两个分支的样本数达到 {n}。",
    ),
    "how_min_split": ("Split no node of under {n} samples.", "样本数少于 {n} 的结点不划分。"),
    "how_min_gain": ("Split only for a gain of {n} or more.", "增益小于 {n} 时不划分。"),
    "how_max_depth": (
        "Split no node at level {n}. The root is at level 0.",
        "第 {n} 层的结点不再划分，根结点为第 0 层。",
    ),
    "how_far": (
        "Work only the nodes down to level {n}. The root is at level 0.",
        "只需算到第 {n} 层的结点，根结点为第 0 层。",
    ),
    "how_balanced": ("Split no node whose classes are even.", "各类样本数均等的结点不划分。"),
    "how_ties": ("When attributes tie, the leftmost column wins.", "属性并列时，取最靠左的一列。"),
    "how_preferred": (
        "When attributes tie, prefer {names}, and then the leftmost column.",
        "属性并列时，依次优先取 {names}，再取最靠左的一列。",
    ),
    "how_stop": (
        "Stop at a node whose samples all have one answer, or that no attribute can split.",
        "结点的样本标记全部相同，或没有属性可供划分时，停止划分。",
    ),
    "how_majority": (
        "A leaf takes its majority class: on a tie the one that is first in the table, and with "
        "no samples its parent's.",
        "叶结点取多数类；并列时取表中先出现者，没有样本时取父结点的多数类。",
    ),
    "how_mean": (
        "A leaf predicts its mean, or with no samples its parent's.",
        "叶结点取样本的均值，没有样本时取父结点的均值。",
    ),
    "form_at": ("Node: {path}", "结点：{path}"),
    "form_samples": (
        "Samples: {gap}{gap}{gap}  {symbol}(D) = {gap}",
        "样本：{gap}{gap}{gap}  {symbol}(D) = {gap}",
    ),
    "form_choice": ("Split on: {gap}", "划分属性：{gap}"),
    "draw_it": ("Draw the finished tree.", "画出最终的决策树。"),
    "task_errors": (
        "Make a leaf of any subtree that does not lower the training errors. Then, from the bottom "
        "up, estimate each node's errors as C4.5 does, at confidence {c}. Take the simpler choice "
        "unless its estimate is over {allowance} higher.",
        "先把不能减少训练错误的子树收缩为叶结点，再自下而上按 C4.5 的方法（置信因子 {c}）"
        "估计各结点的错误数。只要较简单者的估计值高出不超过 {allowance}，就取较简单者。",
    ),
    "task_path": ("Find the α at which each cut is made.", "求每次剪枝时的 α。"),
    "task_alpha": ("Prune at α = {alpha}.", "按 α = {alpha} 剪枝。"),
    "accuracy_word": ("accuracy", "精度"),
    "rmse_word": ("RMSE", "均方根误差"),
    "node_column": ("node", "结点"),
    "leaf_column": ("as a leaf", "作叶结点"),
    "subtree_column": ("as a subtree", "作子树"),
    "raised_column": ("heaviest branch raised", "提升最大的分支"),
    "verdict_column": ("decision", "决定"),
}
