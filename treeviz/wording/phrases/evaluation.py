"""Phrases of evaluations, and of the score of predictions."""

PHRASES = {
    "scored_accuracy": ("accuracy {accuracy} ({right} of {n})", "精度 {accuracy}（{right} / {n}）"),
    "weighted_accuracy": (
        "weighted accuracy {accuracy} ({samples})",
        "加权精度 {accuracy}（{samples}）",
    ),
    "in_weights": (", in weights", "（按权重）"),
    "scored_rmse": ("RMSE {rmse}, R² {r2} ({samples})", "均方根误差 {rmse}，R² {r2}（{samples}）"),
    "scored_on_training": (
        "The tree was grown on these very rows, so this flatters it. For new rows, see evaluate.",
        "这些正是训练样本，结果偏于乐观；新样本上的表现请用 evaluate 估计。",
    ),
    "actual_by_predicted": ("actual \\ predicted", "真实 \\ 预测"),
    "actual_class": ("actual", "真实类别"),
    "predicted_as": ("predicted as", "预测为"),
    "another_class": ("(another class)", "（其他类别）"),
    "class_precision": ("precision", "查准率"),
    "class_recall": ("recall", "查全率"),
    "more_classes": (
        "{n} lighter class is left out.|{n} lighter classes are left out.",
        "另有 {n} 个较小的类别从略。",
    ),
    "leaf_count": ("{n} leaf|{n} leaves", "{n} 个叶结点"),
    "how_good": ("How good it is", "性能"),
    "accuracy": ("accuracy", "精度"),
    "rmse": ("RMSE", "均方根误差"),
    "on_new_rows": ("On new rows ({n}-fold cross-validation)", "新样本（{n} 折交叉验证）"),
    "on_own_rows": ("On the rows that it grew on", "训练样本"),
    "always_answering": ("Always answering {answer}", "总是预测 {answer}"),
    "standard_error": ("standard error", "标准误"),
    "no_better": (
        "On new rows, the tree is no better than always answering {answer}.",
        "在新样本上，这棵树并不比总是预测 {answer} 更好。",
    ),
    "barely_better": (
        "On new rows, the tree is not clearly better than always answering {answer}.",
        "在新样本上，这棵树并不明显优于总是预测 {answer}。",
    ),
    "try_pruning": (
        "It is not pruned: try --algorithm cart.",
        "它未经剪枝，可尝试 --algorithm cart。",
    ),
    "by_class": ("Its answers on new rows", "混淆矩阵（交叉验证）"),
    "what_matters": (
        "What matters: the share of the impurity removed",
        "属性重要性：所降低不纯度的占比",
    ),
    "attribute": ("attribute", "属性"),
    "importance": ("importance", "重要性"),
    "others_together": ("{n} other|{n} others", "其余 {n} 个"),
    "first_split": ("How stable the first split is", "首次划分的稳定性"),
    "root_wins": (
        "With the samples drawn again {n} times, {attribute} wins the root in {share}.",
        "对样本做 {n} 次自助重采样，{attribute} 在其中 {share} 成为根结点的划分属性。",
    ),
    "root_rivals": ("Otherwise: {rivals}.", "其余：{rivals}。"),
    "no_split": ("The tree is one leaf: it has no split.", "这棵树只有一个叶结点，没有划分。"),
    "curve_subtitle": (
        "Error as the full tree is cut back, weakest split first",
        "从完整的树起，逐次剪去最弱划分时的误差",
    ),
    "curve_leaves": ("leaves", "叶结点数"),
    "curve_error": ("wrong classes", "错误率"),
    "curve_training": ("training", "训练误差"),
    "curve_validated": (
        "{n}-fold cross-validation, ± one standard error",
        "{n} 折交叉验证误差，± 一个标准误",
    ),
    "curve_in_use": ("this tree: {leaves}, {error}", "本树：{leaves}，{error}"),
}
