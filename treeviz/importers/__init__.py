"""Importers read a tree that another library fitted, in the terms of the user's own columns.

Each library has one module, such as scikit_learn.py, which checks a model and gives a FittedTree.
The rest is shared: rows.py reads X, y, IDs and weights; lineage.py and features.py trace the tree's
features back to the columns of X; and fitted_tree.py turns the FittedTree into a Model.
"""
