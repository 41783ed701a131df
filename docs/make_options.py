"""Write docs/options.md from the commands themselves."""

from collections import defaultdict
from pathlib import Path

from treeviz.cli.commands import COMMANDS
from treeviz.cli.flags import SECTIONS, help_row, section_of

OPENING = """# Options

<!-- Written by docs/make_options.py. -->

A flag is also a Python keyword (`--max-depth` is `max_depth`) and an option of the Sphinx directive
and the MkDocs block (`max-depth`). Those under Commands are flags only, and `--rows` and those
under Output are not for the plugins. A flag that takes `COLUMNS` may be repeated, and so may
`--missing`. A second value for a flag that takes one is an error.
"""


def reference() -> str:
    groups = {title: defaultdict(list) for title in ("Commands", *SECTIONS)}
    for command in COMMANDS.values():
        for option in command.offered:
            groups[section_of(option) or "Commands"][help_row(option)].append(command.name)
    lines = [OPENING]
    for title, options in groups.items():
        lines += [f"## {title}\n", "| Flag | Meaning | Commands |", "|---|---|---|"]
        for (usage, meaning), names in options.items():
            takers = "all" if len(names) == len(COMMANDS) else ", ".join(names)
            flag = usage.replace("|", r"\|")
            lines.append(f"| `{flag}` | {meaning} | {takers} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("options.md").write_text(reference(), "utf-8", newline="\n")
