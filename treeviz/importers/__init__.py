"""Importers read a tree that another library fitted, in the terms of the user's own columns.

libraries.py hands a model to its library's module, which gives a FittedModel: a Forest or a
Booster. Its trees test features, which features.py traces through any pipeline to the columns of X.
splits.py restates one tree's splits on those columns, and passes the rows down them.
"""
