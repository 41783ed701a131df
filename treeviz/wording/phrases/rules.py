"""Phrases of a tree's rules, and of the comment on its SQL."""

PHRASES = {
    "rules_title": ("{target}: {n} rule|{target}: {n} rules", "{target}：{n} 条规则"),
    "rule_if": (
        "If {conditions}, then {answer} ({facts})",
        "若 {conditions}，则 {answer}（{facts}）",
    ),
    "rule_always": ("Always {answer} ({facts})", "总是 {answer}（{facts}）"),
    "rule_no_samples": ("no samples", "无样本"),
    "rule_precision": ("{samples}, precision {fit}", "{samples}，查准率 {fit}"),
    "rule_spread": ("{samples}, standard deviation {fit}", "{samples}，标准差 {fit}"),
    "rule_if_heading": ("if", "若"),
    "rule_then_heading": ("then", "则"),
    "rule_samples_heading": ("samples", "样本数"),
    "rule_spread_heading": ("standard deviation", "标准差"),
    "sql_title": ("Predicts {target}.", "预测 {target}。"),
    "sql_null": (
        "Gives NULL if the answer depends on a column that is NULL. Load missing cells as NULL.",
        "预测所依据的列为 NULL 时，结果为 NULL。请把缺失值导入为 NULL。",
    ),
    "sql_null_branch": (
        "NULL goes where the model sends a missing value, or gives NULL if the model takes none.",
        "NULL 按模型处理缺失值的方式分支；模型不接受缺失值时，结果为 NULL。",
    ),
    "sql_spelling": (
        "Values are compared as written here, with their letter case and spaces.",
        "取值按此处的写法比较，区分大小写和空格。",
    ),
    "sql_unseen": (
        "A value that a node never saw gets the answer that treeviz predict gives it.",
        "遇到结点未见过的取值时，结果与 treeviz predict 相同。",
    ),
    "sql_plain": (
        "Numbers are written like 1234.5, unless a line below says otherwise.",
        "数写作 1234.5 的形式，下面另有说明者除外。",
    ),
    "sql_number": (
        "{name} holds numbers written like {example}.",
        "{name} 中的数写作 {example} 的形式。",
    ),
    "sql_lowest": (
        "{name} below {lowest} gives NULL where it is tested: the model takes its log or root.",
        "模型对 {name} 取对数或开方，判断到它时若小于 {lowest}，结果为 NULL。",
    ),
    "sql_percent": (
        "{name} holds percentages written like 10%, or shares like 0.1.",
        "{name} 中是 10% 这样的百分数，或 0.1 这样的比例。",
    ),
    "sql_date": (
        "{name} holds dates, or text written like {example}.",
        "{name} 中是日期，或 {example} 这样的文本。",
    ),
}
