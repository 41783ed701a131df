"""Every phrase of a figure or a report, in English.

Each language has a catalogue like this one, with the same keys in the same order. To add one, copy
this file and name it in `LANGUAGES`, in options/declarations.py.

In `[leaf|leaves]`, the value of `n` picks the form. Where the target is a number, `key_numeric` is
said in place of `key`, and for one tree of a boosted model, `key_boosted`. Any phrase may name the
`{quality}` of predictions, which is itself a phrase.
"""

PHRASES = {
    # Figures: captions and headings
    "comma": ", ",
    "colon": ": ",
    "samples": "n =",
    "ids": "IDs",
    "candidate": "candidate",
    "classes": "classes",
    "gain": "gain",
    "gain-ratio": "ratio",
    "gini": "Gini index",
    "variance": "decrease in variance",
    "decrease": "decrease",
    "impurity_entropy": "entropy",
    "impurity_gini": "Gini",
    "impurity_variance": "variance",
    "card_mean": "mean",
    "card_deviation": "SD",
    "n_samples": "{n} [sample|samples]",
    "n_rows": "in {n} [row|rows]",
    "weighted": "weighted",
    "weighted_by": "weighted by {column}",
    "class_weighted": "classes weighted ({weights})",
    "by_gain": "split by information gain in bits",
    "by_gain-ratio": "split by gain ratio",
    "by_gini": "split by lowest Gini index",
    "by_variance": "split by decrease in variance",
    "imported": "splits from {source}",
    "prune_balanced": "balanced nodes not split",
    "prune_pre": "pre-pruned",
    "prune_post": "post-pruned",
    "prune_errors": "pruned by estimated errors at confidence {confidence}",
    "prune_cost": "pruned at α = {alpha}",
    "prune_cost_chosen": "pruned at α = {alpha} by cross-validation",
    "is_pruned": "pruned",
    "not_pruned": "not pruned",
    "in_two": "binary splits",
    "partly_given": "{n} [split|splits] given",
    "root_forced": "first split forced",
    "in_set": "{attribute} in {{{values}}}",
    "bar_key": "Bars: mean ± one standard deviation (SD)",
    "rate_of": "rate of {name}",
    "rate_title": "{rate} {name}",
    "rate_key": "Shades: the rate of {name}",
    "one_leaf": "The tree is one leaf ({reason}).",
    "no_split_validates": "in cross-validation, no split did clearly better",
    "try_unpruned": "To see the best splits, which may be chance, try --prune none --max-depth 2.",
    "try_looser": "Loosen {flag} to let it split.",
    "try_target": "Check that --target names the right column, and that no rows are left out.",
    "try_columns": (
        "Add a column whose values differ between the rows, or bring back an ignored one."
    ),
    "try_id3": "Attributes may matter only together: try --algorithm id3, which splits anyway.",
    "try_cart": (
        "Counting errors overlooks a rare class: try --algorithm cart, which compares rates."
    ),
    "try_folds": "Try --prune cost in place of --validation, or --prune none to see every split.",
    "try_alpha": "Lower --alpha, or leave it out so that cross-validation chooses it.",
    "try_other_tree": "Grow a tree from the table itself to see what would split it.",
    "below": "Where {path}",
    "and": " and ",
    "showing": "Showing {shown} of {total} nodes",
    "fraction_key": "× marks the part of a sample that a missing value sent to a node",
    "fraction_in_brief": "Missing values: counts are rounded",
    "lowest_gini_wins": "lowest Gini wins",
    "path_of_sample": "the path of sample {id}",
    "path_of_case": "the path of {cells} → {answer}",
    "path_folded": "{path} (it goes on inside a folded subtree)",
    "case_shared": (
        "With {names} missing, the case is shared among {n} leaves, as the samples were:"
    ),
    "case_unseen": (
        "No sample at node {number} had this value of {attribute}, so that node answers."
    ),
    "win_rate": "win rate",
    "meaning_win_rate": (
        "how often a candidate wins in {n} bootstrap resamples of the node's samples"
    ),
    "other_classes": "{n} [other|others]",
    "every_stop": "Leaves of mixed classes: {reason}",
    "every_stop_numeric": "Leaves whose values differ: {reason}",
    "usual_stop": "Leaves of mixed classes, unless marked: {reason}",
    "usual_stop_numeric": "Leaves whose values differ, unless marked: {reason}",
    # Figures: why a candidate could not win, as a mark and its meaning
    "obstacle_inseparable": "no split",
    "obstacle_min-leaf": "too few",
    "obstacle_penalty": "penalty",
    "obstacle_no-gain": "no gain",
    "obstacle_low-gain": "low gain",
    "meaning_min-leaf": "no split on it has two branches of {min_leaf} or more samples",
    "meaning_penalty": "C4.5's penalty for trying many thresholds takes all its gain",
    "meaning_low-gain": "its gain is under the average, so its ratio does not count",
    # Figures: cards
    "forced": "forced",
    "raised_over": "raised in place of {attribute}: estimated errors {before} → {after}",
    "under_raised": "chosen before subtree raising brought more samples",
    "share_of": "{percent} of {n}",
    "no_samples": "no samples",
    "hides_short": "+{n} [node|nodes]",
    "best_unused": "unused: {candidate} {score}",
    "meaning_unused": "unused: a leaf's best candidate, and its {score}",
    "known": "known",
    "missing": "missing",
    "is_known": "{attribute} is known",
    "is_missing": "{attribute} is missing",
    "or_missing": "{branch} or missing",
    "tie": "tie",
    "more": "+{n} more",
    "more_rows": "+{n} more, gain ≤ {gain}",
    "more_gini": "+{n} more, Gini index ≥ {gini}",
    "more_rows_numeric": "+{n} more, decrease ≤ {gain}",
    "more_tied": "+{n} more, {tied} tied",
    "hides": "+ {n} [node|nodes] folded",
    "rest": "{n} more [branch|branches]",
    "varies": "varies",
    "passed_splits": "{n} more splits",
    "rest_empty": "{n} of them empty",
    "tied_majority": "tied majority: first class",
    # Figures: why a leaf is a leaf. Each key is a `Reason`
    "pure": "all of one class",
    "pure_numeric": "all of one value",
    "empty": "no samples: parent's majority",
    "empty_numeric": "no samples: parent's mean",
    "inseparable": "no attribute separates these",
    "light": "less than one sample",
    "balanced": "classes balanced: not split",
    "max-depth": "depth limit {n} reached",
    "min-split": "under {n} samples",
    "min-gain": "gain under {n}",
    "min-gain_numeric": "decrease in variance under {n}",
    "min-leaf": "no split has two branches of {n} or more",
    "no-gain": "no split gains anything",
    "collapsed": "collapsed: its subtree also got {as_leaf} wrong",
    "error-pruned": "pruned: estimated errors {as_leaf} as a leaf, {as_split} as a subtree",
    "error-pruned_close": (
        "pruned: estimated errors {as_leaf} as a leaf, within 0.1 of the subtree's {as_split}"
    ),
    "cost-pruned": "pruned for α ≥ {alpha}",
    "raised": "got these samples when a subtree was raised",
    "given": "given as a leaf",
    "model": "the model stops here",
    "pre-pruned": "pre-pruned: a split takes {quality} {as_leaf} → {as_split}",
    "pre-pruned_tie": "pre-pruned: a split leaves {quality} at {as_leaf}",
    "short_pre-pruned_tie": "pre-pruned: stays {as_leaf}",
    "post-pruned": "post-pruned: {quality} {as_split} → {as_leaf}",
    # Figures: a pruned leaf's reason on a drawn card, and its meaning in the heading
    "short_collapsed": "collapsed",
    "meaning_collapsed": "collapsed: the subtree got no fewer samples wrong",
    "short_error-pruned": "pruned: {as_leaf} vs {as_split}",
    "meaning_error-pruned": "pruned: estimated errors as a leaf vs as a subtree, give or take 0.1",
    "short_pre-pruned": "pre-pruned: {as_leaf} → {as_split}",
    "meaning_pre-pruned": "pre-pruned: validation {quality} before → after a split",
    "short_post-pruned": "post-pruned: {as_split} → {as_leaf}",
    "meaning_post-pruned": "post-pruned: validation {quality} before → after the cut",
    # Splits and answers that are kept: from other rows, or written by hand
    "on_other_rows": "Splits and answers from {model}; counts and scores from {rows}",
    "from_model": "Splits and answers from {model}",
    "earlier_tree": "an earlier tree",
    "these_rows": "these rows",
    "count_outscored": "Splits that these rows would not choose: {n} of {total}",
    "count_outvoted": "Leaves whose answer is not the majority: {n} of {total}",
    "outscored_by": "outscored by {candidate}",
    "would_be_leaf": "would be a leaf",
    "outvoted_by": "majority is {label}",
    "outweighed_by": "weighted majority is {label}",
    "mean_shift": "mean − answer = {shift}",
    "kept": "kept",
    "written": "given",
    "on_their_rows": "On these rows, {quality} {change}",
    "answer": "answer",
    "untrained": "no training samples: parent's answer",
    "stopped": "no branch has the value of {ids}",
    "stopped_path": "{path}, and no branch of {attribute}",
    "missing_or_new": "missing or new",
    "new_is_missing": "A value that a split has no branch for is scored as missing.",
    "kept_split": "The split that is kept: {candidate}.",
    "written_split": "The written split: {candidate}.",
    "written_decision": "Split on {attribute}, as written.",
    "written_mark": "written",
    "kept_one_branch": "The split that is kept, {candidate}, separates nothing here.",
    "kept_wins": "No other split scores better on these samples.",
    "kept_loses": "On these samples, {best} would win.",
    "kept_alone": "On these samples, this node would be a leaf.",
    "kept_unreached": "No sample reaches this node.",
    "stop_here": "No branch has the value of {ids}, so this node answers: {answer}.",
    "keep_split": "The split on {attribute} is kept.",
    # One tree of many, and a tree that imitates a model
    "one_of_forest": "Tree {index}: [the forest's only tree|just one of the forest's {n} trees]",
    "one_of_boosted": "Tree {index}: [the model's only tree|just one of the model's {n} trees]",
    "one_of_some": "Tree {index}: just one of a forest's trees",
    "agrees_with_forest": "It agrees with the whole forest on {agreement} of the training rows",
    "agrees_with_forest_numeric": (
        "Against the whole forest on the training rows, its R² is {agreement}"
    ),
    "imitates": "Imitates {model}: the classes are its predictions, not the true ones",
    "imitates_numeric": "Imitates {model}: the numbers are its predictions, not the true ones",
    "agrees_with_model": "It agrees with the model on {agreement} of rows that it did not grow on",
    "agrees_with_model_numeric": (
        "Against the model, on rows that it did not grow on, its R² is {agreement}"
    ),
    "agreement": "agreement",
    "model_by_tree": "model \\ this tree",
    "predicted_target": "predicted {target}",
    "unnamed_prediction": "model's prediction",
    "whole_model_says": "The whole model says {answer}; {part}",
    "whole_model_unsaved": "A saved tree cannot give the whole model's answer; {part}",
    "whole_model_refuses": "The whole model needs more of this case's values; {part}",
    "tree_says": "this tree alone says {answer}",
    "tree_adds": "this tree adds {amount} to its score",
    "tree_adds_towards": "this tree adds {amount} to the score of {name}",
    # One tree of a boosted model
    "boosting_round": "Boosting round {round}: a leaf adds to {score}",
    "unit_log-odds": "the log-odds of {name}",
    "unit_score": "the score of {name}",
    "unit_log": "the logarithm of the predicted {name}",
    "unit_target": "the predicted {name}",
    "towards": "towards {name}",
    "away_from": "away from {name}",
    "no_losers": "Only the model's own gains show: those of the losers cannot be worked out",
    "loser_may_lead": "A loser may lead: the model {causes}; these gains are exact, on all rows",
    "and_also": " and ",
    "approximation_rows": "sampled rows",
    "approximation_columns": "sampled columns",
    "approximation_bins": "binned its thresholds",
    "approximation_other": "had further constraints",
    "gain_boosted": "gain",
    "by_gain_boosted": "split by gain on the earlier trees' errors",
    "by_variance_boosted": "split by gain on the earlier trees' errors",
    "more_rows_boosted": "+{n} more, gain ≤ {gain}",
    "meaning_min-leaf_boosted": (
        "no split on it leaves both branches as heavy as the model requires"
    ),
    "curve_boosted": "Curve: each threshold's gain",
    "rule_then_heading_boosted": "then add",
    "rule_if_boosted": "If {conditions}, then add {answer} ({facts})",
    "sql_title_boosted": "Gives one tree's part of a boosted model of {target}, not a prediction.",
    # Charts on splits
    "chart_missing": "n/a",
    "chart_gain": "gain",
    "chart_rival": "vs {rival}",
    "chart_means": "Strokes: each branch's mean",
    "chart_weights": "Bars: total weights",
    "curve_entropy": "Curve: each threshold's gain",
    "curve_gini": "Curve: each threshold's decrease in Gini",
    "curve_variance": "Curve: each threshold's gain (decrease in variance)",
    "chart_dashes": "Dashes: the best other attribute",
    # The outline
    "outline_all": "all",
    "outline_branch": "branch",
    "outline_scores": "{score} of each candidate",
    "outline_others": "best other",
    "outline_columns": "Of {total} attributes, the [top one has|top {n} have] a column",
    "outline_barred": "A score in brackets could not win",
    "outline_tied": "A dashed score ties with the winner",
    "outline_wins": "% is how often it wins in bootstrap resamples",
    "outline_folded": "folded",
    # Steps: the captions of `render --steps`
    "step_ask": "What is the best split of [{n} sample|these {n} samples]?",
    "step_best_gain": "highest gain",
    "step_best_gain-ratio": "highest gain ratio",
    "step_best_gini": "lowest Gini index",
    "step_best_variance": "largest decrease in variance",
    "step_best_eligible": "{best} of those that qualify",
    "step_wins": "{candidate} has the {best}: {score}",
    "step_tie_first": "{candidate} ties for the {best}, {score}, and comes first",
    "step_tie_preferred": "{candidate} ties for the {best}, {score}, and is preferred",
    "step_forced": "The first split is forced: {candidate}",
    "step_given": "This split is given: {candidate}",
    "step_splits": "The tree splits on {candidate}",
    "step_branches": "New branches: {names}",
    "step_accuracy": "Validation {quality} {before} → {after}",
    "step_kept": "{change}, so the split is kept",
    "step_no_better": "{change}, which is no better",
    "step_refused": "{candidate} is best, but is pruned, so this is a leaf: {answer}",
    "step_grown": "The tree is fully grown, with {n} nodes",
    "step_post": (
        "Pruning follows, from the bottom: a split goes if a leaf does better in validation"
    ),
    "step_errors": (
        "Pruning follows, from the bottom, by the errors that each subtree is estimated to make"
    ),
    "step_cost": "Pruning follows: as α, the cost of a leaf, rises, the weakest link is cut first",
    "step_cut": "The split on {attribute} is cut, and becomes a leaf: {answer}",
    "step_weakest": "From α = {alpha}, it is not worth the [leaf|{n} leaves] that it adds",
    "step_collapsed": "Training errors: {as_leaf} as a leaf, and no fewer as a subtree",
    "step_estimates": "Estimated errors: {as_leaf} as a leaf, {as_split} as a subtree",
    "step_pruned_below": "The subtree is judged after any cuts inside it",
    "step_to_raise": "The split on {old} is to be replaced by its largest branch",
    "step_errors_now": "Estimated errors: {errors}, after any cuts inside it",
    "step_raised": "{new} is raised in place of {old}",
    "step_errors_raised": (
        "It takes all the samples, and is pruned again. Estimated errors {before} → {after}"
    ),
    "step_finished": "The finished tree [is one leaf|has {n} nodes]",
    "step_pruned": "The pruned tree keeps {n} of the {grown} nodes",
    "step_unseen_cuts": "Some cuts were inside the folded subtrees",
    "step_uncut": "Pruning finds nothing to cut",
    # The explorer. The page's script gets each `ui_` phrase, and fills in its {{n}}
    "page_limit": "This page holds the top {shown:,} of {total:,} nodes; --node N starts lower.",
    "other_value": "another value",
    "ui_search": "Find a sample ID",
    "ui_not_found": "No sample here has that ID.",
    "ui_no_node": "This page has no such node.",
    "ui_previous": "Previous change (p)",
    "ui_next": "Next change (n)",
    "ui_in": "Zoom in (+)",
    "ui_out": "Zoom out (-)",
    "ui_fit": "Fit",
    "ui_start": "Back to the first view (Home)",
    "ui_overview": "The whole tree: click to go there",
    "ui_fold": "Fold (Space)",
    "ui_report": "Flips and rules",
    "ui_flips": "Flips",
    "ui_sample_path": "the path of sample {{n}}",
    "ui_side_sample_path": "the path of sample {{n}} in the {side} tree",
    "ui_ends": "Where sample {{n}} ends",
    "ui_side_ends": "Where the {side} tree's sample {{n}} ends",
    "ui_side_visit": "Where sample {{n}} would end in the {side} tree",
    "ui_side_dashed": ", and dashed in the {side}",
    "ui_matches": "IDs that match: {{n}}",
    "ui_old_only": "Only in the old table",
    "ui_no_rule": "Flips under no one rule",
    "ui_blend": "Together they predict {{n}}.",
    "ui_close": "Close",
    "ui_path": "Path",
    "ui_side_path": "Path in the {side} tree",
    "ui_rows": "Rows",
    "ui_more_rows": "More rows",
    # Traces, whose phrases worked solutions use too
    "step": "Node {number}, level {depth}: {path}",
    "root": "the root",
    "holds": "{samples}: {ids} ({counts})",
    "chosen": "chosen",
    "split_on": "Split on {attribute}.",
    "tie_leftmost": "{names} tie; the leftmost column wins.",
    "tie_preferred": "{names} tie; the preferred one wins.",
    "model_choice": "The model chose this split, though another scores better.",
    "leaf_because": "Leaf {label} ({reason}).",
    "not_followed": "The {n} [node below is|nodes below are] left out.",
    "partition": "Final partition",
    "path": "path",
    "label": "class",
    "label_numeric": "mean",
    "label_boosted": "adds",
    "labels": "samples' classes",
    "labels_numeric": "n",
    "kept_pre": "Pre-pruning allows it: validation accuracy rises from {as_leaf} to {as_split}.",
    "kept_pre_numeric": (
        "Pre-pruning allows it: validation RMSE falls from {as_leaf} to {as_split}."
    ),
    "kept_post": (
        "Post-pruning keeps it: validation {quality} is {as_split}, and {as_leaf} as a leaf."
    ),
    "kept_errors": "Pruning keeps it: estimated errors are {as_split}, and {as_leaf} as a leaf.",
    "kept_cost": "Pruning keeps it: it is worth its leaves until α = {alpha}.",
    "average_gain": "Average gain: ",
    "cannot_win": "[{names} cannot win:|None of {names} can win. For each,] {meaning}.",
    "forced_wins": "This split was forced, and would have won anyway.",
    "forced_loses": "This split was forced. Otherwise {best} would have won.",
    "forced_alone": "This split was forced. Otherwise the root would be a leaf.",
    "was_raised": (
        "This node first split on {attribute}, with {errors} estimated errors. Pruning raised its "
        "largest branch in its place. The scores are those of all the samples now here."
    ),
    "chosen_before_a_raise": (
        "This split was chosen on fewer samples, before its subtree was raised."
    ),
    "grown_then_cut": "As grown it splits on {attribute}, and pruning cuts that split.",
    "not_allowed": "The best split is on {attribute}, and pre-pruning does not allow it.",
    # Traces: the table of alpha
    "pruning": "Pruning",
    "path_of_trees": (
        "[There is {n} tree to choose from|As α rises, pruning gives {n} trees. Each is best from "
        "its α (rounded up) to the next]:"
    ),
    "leaves_column": "leaves",
    "cost_column": "mean impurity",
    "validated_column": "cross-validated error",
    "standard_error_column": "standard error",
    "lowest_error": "lowest",
    "class_loss": "the misclassification rate",
    "squared_loss": "the squared error of the class shares (the Brier score)",
    "squared_loss_numeric": "the mean squared error",
    "one_standard_error": (
        "The error is {loss} over {folds} folds. The lowest, plus its standard error: "
    ),
    "alpha_chosen": "The smallest tree within that limit is chosen: α = {alpha}.",
    "alpha_given": "α = {alpha} was given.",
    "too_few_for_alpha": (
        "The samples are too few to choose α by cross-validation, so the tree stays as grown."
    ),
    # Solutions: punctuation and headings
    "sentences": " ",
    "full_stop": ". ",
    "semicolon": "; ",
    "the_tree": "The tree",
    "tree_description": "The decision tree for {target}",
    "first_split_description": ", which first splits on {attribute}",
    # Solutions: what is given
    "id_column": "ID",
    "weight_column": "weight",
    "table_too_large": (
        "The table is not printed: it has over {rows} rows or {attributes} attributes."
    ),
    "validation_rows": "The validation samples:",
    "rounding": (
        "Results use unrounded numbers. ≈ marks where the rounded ones give another last digit."
    ),
    # Solutions: a node's table
    "value_column": "value",
    "counts_column": "class counts, largest first",
    "count_column": "n",
    "weighted_column": "weighted",
    "weighted_impurity": "weighted {impurity}",
    "error_column": "squared error",
    "penalty_column": "penalty",
    "known_row": "(all known)",
    "missing_row": "(missing)",
    "choice": "Choice",
    "branch_to": "{branch} → node {number}",
    "shared_out": "Samples with no value for it ({ids}) go down every branch, in the shares ",
    "shared_as_before": "Samples with no value for it ({ids}) are shared out as in training: ",
    "branches_left_out": "{n} smaller [branch is|branches are] left out.",
    # Solutions: a candidate in full
    "count_and_mean": "n = {n}, mean {mean}",
    "one_value": "It has no two values here, so it separates nothing.",
    "known_alike": (
        "The samples that have a value for it share one target, so it separates nothing."
    ),
    "lacking": "Missing in {ids}. The other samples ({counts}) give:",
    "lacking_or_new": "Missing or new in {ids}. The other samples ({counts}) give:",
    "penalty_is": "Penalty for choosing among {n} thresholds: ",
    # Solutions: thresholds and divisions
    "midpoints": "Of the {n} midpoints, the best wins, or the lowest that ties.",
    "divisions": "Of the {n} divisions in two, the best wins.",
    "own_order": "The values have an order, and are divided at each point in it.",
    "ordered_by_share": (
        "The values are put in order of their share of one class, and that list is cut at each "
        "place."
    ),
    "ordered_by_share_numeric": (
        "The values are put in order of their means, and that list is cut at each place."
    ),
    "ordered_by_majority": (
        "The values are too many to try every division. They are put in order of their share of "
        "the commonest class, and that list is cut at each place, which may miss the best."
    ),
    "least_side": "Each side needs at least {n} of the samples.",
    "best_listed": "These are the best {n}.",
    "lowered": (
        "C4.5 moves {midpoint} down to {value}, the table's largest value that is not above it."
    ),
    "threshold": "threshold",
    "division": "division",
    "first_set": "first set",
    "second_set": "second set",
    "best": "best",
    "thresholds_of": "thresholds of {attribute}",
    "divisions_of": "divisions of {attribute}",
    # Solutions: pruning by validation samples
    "how_pre": (
        "From the top, a split is made only if it improves the whole tree's {quality} on the "
        "validation samples."
    ),
    "how_post": (
        "From the bottom, a split becomes a leaf only if that improves the whole tree's {quality} "
        "on the validation samples."
    ),
    "arriving_column": "samples here",
    "right_column": "right",
    "right_column_numeric": "squared error",
    "if_leaf": "{what} as a leaf",
    "if_split": "{what} if split",
    "no_ids": "none",
    "kept_cell": "split",
    "cut_cell": "leaf",
    # Solutions: pruning by estimated errors
    "errors_rule": (
        "A leaf of N samples, e of them wrong, is estimated to make E(N, e) errors: the upper "
        "limit at confidence {c}. A subtree's estimate, E(T), is the sum of its branches'. From "
        "the bottom up, the simpler choice is taken unless its estimate is over {allowance} higher."
    ),
    "where": ", where ",
    "estimate_limits": (
        "For e between 0 and 1, interpolate. Where e + 0.5 reaches N, the estimate is N."
    ),
    "in_average_weights": "N and e are weights divided by {weight}, that of the average sample.",
    "node_number": "Node {number}",
    "as_raised": "with its largest branch raised in its place",
    "wrong_as_leaf": "Training errors as a leaf: {n}",
    "wrong_as_subtree": "Training errors in its subtree's leaves: ",
    "verdict_kept": "The split stays.",
    "verdict_cut": "It becomes a leaf.",
    "verdict_collapsed": "The subtree makes no fewer, so it collapses to a leaf.",
    "cut_below_a_raise": (
        "It became a leaf with {as_leaf} estimated errors, against {as_split} as a subtree. A "
        "subtree above it was raised, so these need not be for the samples that it has now."
    ),
    "collapsed_below_a_raise": (
        "It collapsed to a leaf with {as_leaf} training errors, against {as_split} as a subtree. "
        "That was before a subtree above it was raised, which may have brought it more samples."
    ),
    # Solutions: pruning by cost
    "cost_rule": (
        "A leaf costs R(t), its impurity times its share of the samples, plus α. A subtree's R(T) "
        "is the sum over its leaves. It is cut once α reaches g(t), the decrease in R for each "
        "leaf that it adds, and the lowest g(t) goes first."
    ),
    "cut_with_leaves": "Node {number}, with {n} leaves: ",
    # Solutions: exercises
    "task": "Task",
    "from_the_file": (
        "Work from the data file that comes with this sheet: {n} samples, and the attributes "
        "{names}."
    ),
    "task_tree": (
        "Grow a decision tree that predicts {target}. Fill in a table for each node that you "
        "split, to {n} decimals. You may need fewer tables than are printed, or more. Leave out an "
        "attribute that has only one value at the node."
    ),
    "task_node": "Find what a decision tree for {target} does at this node. Work to {n} decimals.",
    "how_gain": "Split on the highest information gain, in bits.",
    "how_gain-ratio": (
        "Of the attributes with at least the average gain, in bits, split on the highest gain "
        "ratio: the gain divided by IV, the entropy of the branches' sizes."
    ),
    "how_gini": "Split on the lowest Gini index.",
    "how_variance": (
        "Split on the greatest decrease in variance, which is the least squared error. A variance "
        "is divided by the number of samples."
    ),
    "how_multiway": "A category gets a branch for each value.",
    "how_binary": "Divide a category's values into the best two sets, or any two that tie.",
    "how_thresholds": (
        "Cut a numeric attribute at the best midpoint between neighbouring values, or the lowest "
        "that ties."
    ),
    "how_c45_thresholds": (
        "Cut a numeric attribute at the midpoint with the highest gain, or the lowest that ties, "
        "then move it down to a value of the table. Each side needs a tenth of the samples divided "
        "by the number of classes, but never over 25. With k thresholds allowed among n samples, "
        "take log2(k)/n off the gain. If none is left, leave the attribute out."
    ),
    "how_missing": (
        "? is a missing value. Score an attribute on the samples that have it, and multiply by "
        "their share. The others go down every branch, in proportion."
    ),
    "how_class_weights": (
        "In every score and majority, each sample is multiplied by its class's weight."
    ),
    "how_root": "The root must split on {attribute}.",
    "how_min_leaf": "A split needs two branches of {n} or more samples.",
    "how_min_split": "Split no node of under {n} samples.",
    "how_min_gain": "Split only for an information gain of {n} or more.",
    "how_min_gain_numeric": "Split only for a decrease in variance of {n} or more.",
    "how_max_depth": "Split no node at level {n}. The root is at level 0.",
    "how_far": "Work only the nodes down to level {n}. The root is at level 0.",
    "how_balanced": "Split no node whose classes are balanced.",
    "how_ties": "When attributes tie, the leftmost column wins.",
    "how_preferred": "When attributes tie, prefer {names}, and then the leftmost column.",
    "how_stop": "Stop at a node whose samples all have one answer, or that no attribute can split.",
    "how_majority": (
        "A leaf takes its majority class: on a tie the one that is first in the table, and with no "
        "samples its parent's."
    ),
    "how_majority_numeric": "A leaf predicts its mean, or with no samples its parent's.",
    "form_at": "Node: {path}",
    "form_samples": "Samples: {gap}{gap}{gap}  {symbol}(D) = {gap}",
    "form_choice": "Split on: {gap}",
    "draw_it": "Draw the finished tree.",
    "student_name": "Name: {gap}",
    "hand_in": "Handing in",
    "how_to_write": (
        "Type your tree in a plain text file (.txt) that is named after you. Give each branch a "
        "line, with the table's own names and values. Here A and B stand for attributes."
    ),
    "example_column": "example",
    "meaning_column": "meaning",
    "some_class": "class{n}",
    "example_split": "a branch that splits again",
    "example_below": "its branches, indented by a bar, a tab or spaces",
    "example_leaf": "a leaf, with its class after a colon",
    "example_leaf_numeric": "a leaf, with its mean after a colon",
    "task_errors": (
        "Make a leaf of any subtree that does not lower the training errors. Then, from the bottom "
        "up, estimate each node's errors as C4.5 does, at confidence {c}. Take the simpler choice "
        "unless its estimate is over {allowance} higher."
    ),
    "task_path": "Find the α at which each cut is made.",
    "task_alpha": "Prune at α = {alpha}.",
    "node_column": "node",
    "leaf_column": "as a leaf",
    "subtree_column": "as a subtree",
    "raised_column": "largest branch raised",
    "verdict_column": "decision",
    # Marking a written tree
    "feedback_mistakes": "The written tree has {n} [mistake|mistakes]:",
    "mistake_here": "Mistake: {text}",
    "is_right": "right",
    "all_right": "The written tree is right.",
    "count_mistakes": "{n} [mistake|mistakes]",
    "count_right": "Right: {n} of {total}",
    "unreadable": "unreadable",
    "file_column": "file",
    "mark_column": "result",
    "first_mistake_column": "first mistake",
    "pruning_not_judged": (
        "These options prune, so splits and answers are judged, but not where the tree stops."
    ),
    "own_terms": "The work follows the written tree, and each node is judged on its own samples.",
    "at_the_root": "At the root",
    "under": "Under {path}",
    "score_gain": "gain",
    "score_gain_numeric": "decrease in variance",
    "score_gain-ratio": "gain ratio",
    "score_gini": "Gini index",
    "score_variance": "decrease in variance",
    "bracketed": "{text} ({aside})",
    "mean_is": "mean is {mean}",
    "mistake_split": "{where} you split on {own} ({measure} {own_score}). {best} has {best_score}.",
    "mistake_root": "At the root you split on {own}. The root must split on {best}.",
    "mistake_answer": "{where} you answer {answer}. The {truth}.",
    "mistake_empty_answer": (
        "{where} you answer {answer}. With no samples it answers as its parent, whose {truth}."
    ),
    "mistake_early": (
        "{where} you stop, but the samples still differ ({samples}). Split on {best} ({score})."
    ),
    "mistake_late": "{where} you split on {attribute}, but it should be a leaf: {reason}.",
    "mistake_missing": "{where} you give no answer or split, though it has samples ({samples}).",
    "parts_nothing": "Your split sends every sample one way.",
    "under_average": (
        "Your split's gain, {gain}, is under the average, {average}, so its ratio does not count."
    ),
    "too_few_in_branches": "Your branches hold {sizes} samples, and two must have {n} or more.",
    "not_a_candidate": (
        "Your split, into {sizes} samples, is not one that this algorithm considers."
    ),
    # Diffs
    "old": "old",
    "new": "new",
    "unset": "none",
    "unweighted": "not weighted",
    "no_changes": "no changes",
    "differ": "the trees differ ({kinds})",
    "same_decisions": "the same decisions ({kinds})",
    "count_split": "{n} changed [split|splits]",
    "count_threshold": "{n} changed [threshold|thresholds]",
    "count_division": "{n} changed [division|divisions]",
    "count_mean": "{n} changed [mean|means]",
    "count_label": "{n} changed [label|labels]",
    "count_grown": "{n} grown",
    "count_pruned": "{n} pruned",
    "count_added": "{n} added [branch|branches]",
    "count_removed": "{n} removed [branch|branches]",
    "count_numbers": "{n} [node|nodes] with new numbers",
    "kind_split": "split",
    "kind_threshold": "threshold",
    "kind_division": "division",
    "kind_mean": "mean",
    "kind_label": "label",
    "kind_grown": "grown",
    "kind_pruned": "pruned",
    "kind_added": "added",
    "kind_removed": "removed",
    "kind_numbers": "new numbers",
    "badge_split": "after: new split",
    "badge_threshold": "new threshold",
    "badge_division": "new division",
    "badge_mean": "new mean",
    "badge_label": "new label",
    "badge_grown": "after: grown",
    "badge_pruned": "after: pruned",
    "badge_added": "added",
    "before": "before",
    "was_number": "was {number}",
    "was_chosen": "was chosen",
    "key_strong": "changed",
    "key_former": "old tree only",
    "key_plain": "new numbers or nodes",
    "key_faded": "unchanged",
    "hides_changes": "{n} [change|changes]",
    "only_columns": "Columns only in the {side} tree: {names}",
    "only_numeric": "Numeric only in the {side} tree: {names}",
    "only_classes": "Classes only in the {side} tree: {names}",
    "other_option": "{option}: {change}",
    "other_units": "units: {change}",
    "branch_count": "{split} (branches: {change})",
    "moved_values": "values that go another way: {values}",
    "close_call": "a close call, which resampling alone often flips (wins: {wins})",
    "no_close_call": "not a close call: resampling seldom flips it (wins: {wins})",
    "change_at": "{kind} at {path}",
    "only_a_tie": "a tie: only the tie-break differs",
    "entered": "entered: {ids}",
    "left": "left: {ids}",
    "reclassed": "changed class: {ids} ({classes})",
    "reclassed_numeric": "changed target: {ids} ({classes})",
    "only_numbers": "{n} [node has|nodes have] only new numbers",
    "score_of": "{score} of {name}: {values}",
    "more_changes": "… and {n} smaller [change|changes] (--cards, --json)",
    "flips": "{n} [prediction flips|predictions flip]",
    "no_flips": "No sample's prediction flips",
    "shifts": "{n} [prediction moves, by {average}|predictions move, by {average} on average]",
    "no_shifts": "No sample's prediction moves",
    "flips_unknown": (
        "Flips are not listed: without IDs, they need a table with both trees' columns."
    ),
    "unchecked": (
        "Not checked: {n} [sample|samples], with no matching ID and no cells for the other tree."
    ),
    "ids_in": "{ids} (in the {side} table)",
    "rows_in": "[row|rows] {ids} of the {side} table",
    "left_table": "{ids} (no longer in the table)",
    "own_cells": "A flip above comes from that sample's own changed or missing cells.",
    "was_leaf": "Was the leaf {label} ({reason}).",
    "tied_before": "the two tied before",
    "tie_now": "the two now tie",
    "agree": "The trees predict the same everywhere.",
    "agree_if_complete": "The trees predict the same wherever no value is missing.",
    "undecided": "Where the trees disagree could not be worked out in full.",
    "disagree": "Where the trees disagree",
    "always": "always",
    "more_rules": "… and {n} more [rule|rules] (--cards, --json)",
    "countless_rules": "… and more: these are the largest of too many to list.",
    # Rules, and the comment on their SQL
    "rules_title": "{target}: {n} [rule|rules]",
    "rule_if": "If {conditions}, then {answer} ({facts})",
    "rule_always": "Always {answer} ({facts})",
    "rule_precision": "{samples}, precision {fit}",
    "rule_precision_numeric": "{samples}, standard deviation {fit}",
    "rule_rate": "{samples}, rate of {name} {rate}",
    "rule_uncovered": (
        "{n} [sample has a new value and fits|samples have new values and fit] no rule."
    ),
    "rule_if_heading": "if",
    "rule_then_heading": "then",
    "rule_samples_heading": "samples",
    "sql_title": "Predicts {target}.",
    "sql_leaf": "Gives the number of the leaf, in the tree that predicts {target}.",
    "sql_probability": "Gives the probability that {target} is {name}.",
    "sql_rarer": "That is the rarer class; --positive names another.",
    "sql_dialect": "Written for {name}.",
    "sql_no_dialect": (
        "Written for DuckDB, SQLite and PostgreSQL. For MySQL or Spark, pass --dialect."
    ),
    "sql_null": "Gives NULL if the answer depends on a missing value.",
    "sql_null_branch": (
        "A missing value goes where the model sends it, or gives NULL if the model takes none."
    ),
    "sql_check": (
        "The first WHEN fails on purpose if a column is absent, or a cell would be misread."
    ),
    "sql_lowest": (
        "{name} below {lowest} gives NULL where it is tested: the model takes its log or root."
    ),
    "sql_percent": "{name} holds percentages written like 10%, or shares under 2, like 0.1.",
    "sql_date": "{name} holds dates, or text written like {example}.",
    # Evaluations, and the score of predictions
    "scored_auc": "AUC {auc}, for {name}",
    "scored_accuracy": "accuracy {accuracy} ({right} of {n})",
    "weighted_accuracy": "weighted accuracy {accuracy} ({samples})",
    "in_weights": ", in weights",
    "scored_rmse": "RMSE {rmse}, R² {r2} ({samples})",
    "scored_on_training": (
        "These are the training rows, so this score is optimistic. For new rows, see evaluate."
    ),
    "actual_by_predicted": "actual \\ predicted",
    "actual_class": "actual",
    "predicted_as": "predicted as",
    "another_class": "(another class)",
    "class_precision": "precision",
    "class_precision_numeric": "standard deviation",
    "class_recall": "recall",
    "more_classes": "{n} smaller [class is|classes are] left out.",
    "leaf_count": "{n} [leaf|leaves]",
    "positive_given": "The class that matters is {name}: {rate} of the training rows.",
    "positive_assumed": (
        "The class that matters is taken to be the rarer, {name} ({rate}): see --positive."
    ),
    "all_scored": "It is tested on {samples}, with no folds.",
    "some_scored": (
        "It is given {samples}. All count in the shares, but only the {scored} with a known "
        "{target} are scored."
    ),
    "none_scored": "It is given {samples} with no {target}, so only their shares are compared.",
    "given_in_every_fold": (
        "The given splits and answers are kept in every fold. They were chosen with all the rows "
        "in view, so the scores may flatter the tree."
    ),
    "own_rows_given": "These are the rows that the tree grew on, so every score flatters it.",
    "predicted_from": "The tree predicts {target} from {n} [attribute|attributes]: {attributes}.",
    "how_good": "How good it is",
    "quality": "accuracy",
    "quality_numeric": "RMSE",
    "on_new_rows": "On new rows ({n}-fold cross-validation)",
    "on_these_rows": "On these rows",
    "on_own_rows": "On the training rows",
    "always_answering": "Always predicting {answer}",
    "with_standard_error": "± one standard error",
    "accuracy_says_little": (
        "With so rare a class, accuracy says little. The AUC is the chance that a positive row is"
        " ranked above a negative one."
    ),
    "no_better": "On new rows, the tree is no better than always predicting {answer}.",
    "barely_better": "On new rows, the tree is not clearly better than always predicting {answer}.",
    "try_pruning": "It is not pruned: try --algorithm cart.",
    "leaves_in_training": "Leaves, on the training rows (so a small leaf's rate is optimistic)",
    "leaves_in_training_numeric": (
        "Leaves, on the training rows (so a small leaf's mean is too extreme)"
    ),
    "leaves_on_these_rows": "Leaves, on these rows, in the order that training gave them",
    "leaf_number": "leaf",
    "rule_column": "rule",
    "leaf_rate": "rate",
    "leaf_rate_numeric": "mean",
    "leaf_share": "share",
    "interval_column": "95% interval",
    "interval": "{low} to {high}",
    "lift": "lift",
    "found_so_far": "found so far",
    "found_so_far_numeric": "total so far",
    "unlisted_leaves": "{n} more [leaf is|leaves are] not listed; a .txt report has all.",
    "rates_are_weighted": "Samples are counted, and every other figure is weighted.",
    "leaf_rules": "The rules of those leaves",
    "stops_at_split": "a value of {attribute} that node {number} never saw",
    "then_and_now": "Then and now: the training rows, and these",
    "measure_then": "{name} then",
    "measure_now": "{name} now",
    "psi": "Population stability index {psi}: {verdict}. Chance gives about {chance}.",
    "psi_small": "little shift",
    "psi_moderate": "a moderate shift",
    "psi_large": "a large shift",
    "psi_unsure": "too few rows to judge by",
    "leaves_moved": (
        "* {n} [leaf|leaves] moved by more than chance, allowing for the number of tests."
    ),
    "no_leaf_moved": "No leaf moved by more than chance.",
    "by_class_on_these_rows": "Confusion matrix, on these rows",
    "by_class": "Confusion matrix, on new rows",
    "what_matters": "Importance: the share of the training rows' impurity removed",
    "attribute": "attribute",
    "importance": "importance",
    "others_together": "{n} [other|others]",
    "first_split": "How stable the first split is",
    "root_wins": "In {n} bootstrap resamples, {attribute} wins the root in {share}.",
    "root_rivals": "Otherwise: {rivals}.",
    "no_split": "The tree is one leaf: it has no split.",
    "curve_subtitle": "Error as the full tree is cut back, weakest split first",
    "curve_error": "Brier score",
    "curve_error_weighted": "Brier score, with the classes weighted",
    "curve_error_numeric": "RMSE",
    "curve_training": "training",
    "curve_validated": "{n}-fold cross-validation, ± one standard error",
    "curve_folds": "{n}-fold cross-validation",
    "curve_own_rows": "training rows",
    "curve_chance": "chance",
    "roc_subtitle": "ROC curve for {name}",
    "roc_y": "positives found (true positive rate)",
    "roc_x": "negatives taken with them (false positive rate)",
    "gains_subtitle": "Cumulative gains for {name}",
    "gains_subtitle_numeric": "Cumulative gains",
    "gains_y": "positives found",
    "gains_y_numeric": "share of the total",
    "gains_x": "rows taken, from the highest rate down",
    "gains_x_numeric": "rows taken, from the highest prediction down",
    "curve_in_use": "this tree: {leaves}, {error}",
}
