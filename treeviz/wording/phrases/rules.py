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
    "sql_dialect": ("Written for {name}.", "适用于 {name}。"),
    "sql_no_dialect": (
        "Written for DuckDB, SQLite and PostgreSQL. For MySQL or Spark, pass --dialect.",
        "适用于 DuckDB、SQLite 和 PostgreSQL。MySQL 或 Spark 请用 --dialect 指定。",
    ),
    "sql_null": (
        "Gives NULL if the answer depends on a missing value.",
        "预测所依据的值缺失时，结果为 NULL。",
    ),
    "sql_null_branch": (
        "A missing value goes where the model sends it, or gives NULL if the model takes none.",
        "缺失值按模型的方式分支；模型不接受缺失值时，结果为 NULL。",
    ),
    "sql_check": (
        "The first WHEN fails on purpose if a column is absent, or a cell would be misread.",
        "缺少某列，或某个单元格会被误读时，第一个 WHEN 会有意报错。",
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
