"""All that the manual lets a program see of a tree, as plain JSON values."""

import treeviz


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
                "accuracies": node.accuracies and list(node.accuracies),
            }
            for node in tree.nodes
        ],
        "predictions": {name: predicted[name].tolist() for name in added},
    }
