"""All that the manual lets a program see of a tree, as plain JSON values."""

import json

import treeviz


def compared(node, prunings, *fields):
    """Some fields of a node's verdict, as the releases grouped them."""
    if node.tree.growth.prune in prunings and getattr(node.verdict, fields[0], None) is not None:
        return [getattr(node.verdict, name) for name in fields]
    return None


def seen(tree, rows):
    predicted = treeviz.predict(tree, rows)
    added = predicted.columns[list(predicted.columns).index("prediction") :]
    return {
        "nodes": [
            {
                "number": node.number,
                "path": [[each.attribute, each.op, each.value] for each in node.path],
                "split": node.split,
                "threshold": node.threshold,
                "label": node.label,
                "reason": node.reason and str(node.reason),
                "ids": node.ids,
                "weights": node.weights,
                "counts": node.counts,
                "entropy": node.entropy,
                "gains": node.gains,
                "candidates": [[c.attribute, c.score, c.threshold] for c in node.candidates],
                "accuracies": compared(node, ["pre", "post"], "as_leaf", "as_split"),
            }
            for node in tree.nodes
        ],
        "predictions": {name: predicted[name].tolist() for name in added},
    }


def seen_since_format_2(tree):
    """What the manual has added to that, with the release that saved format 2."""
    facts = ("weight", "impurity", "mean", "variance")
    found = {
        "alpha": tree.alpha,
        "importances": tree.importances,
        "nodes": [
            {name: getattr(node, name) for name in facts}
            | {
                "errors": compared(node, ["errors"], "as_leaf", "as_split", "as_raised"),
                "raised_over": compared(node, ["errors"], "replaced", "as_replaced"),
                "costs": compared(node, ["cost"], "as_leaf", "as_split", "leaves"),
            }
            for node in tree.nodes
        ],
        "candidates": [
            [[c.tied, c.obstacle, c.division, c.penalty] for c in node.candidates]
            for node in tree.nodes
        ],
    }
    return json.loads(json.dumps(found))
