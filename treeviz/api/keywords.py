"""Spelling out `**options` at run time, for help() and for completion in notebooks."""

from treeviz.options.signatures import Function, keyword, spell_out


def with_keywords(function: Function) -> Function:
    return spell_out(function, keyword)
