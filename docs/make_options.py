"""Write docs/options.md from the commands themselves."""

from collections import defaultdict
from pathlib import Path

import typer.main

from treeviz.cli.commands import app

OPENING = """# Options

<!-- Written by docs/make_options.py. -->

A flag is also a Python keyword (`--max-depth` is `max_depth`) and an option of the Sphinx directive
and the MkDocs block (`max-depth`). Those under Commands are flags only, and `--rows` and those
under Output are not for the plugins. A flag that takes `COLUMNS` may be repeated, and so may
`--missing`. A second value for a flag that takes one is an error.
"""


def reference() -> str:
    commands = typer.main.get_command(app).commands
    groups: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, command in commands.items():
        for option in command.params:
            if option.opts[0].startswith("--"):
                usage = " ".join(filter(None, [", ".join(option.opts), option.metavar]))
                default = f" Default: `{option.default}`." if option.default else ""
                group = groups[option.rich_help_panel or "Commands"]
                group[usage.replace("|", r"\|"), option.help + default].append(name)
    lines = [OPENING]
    for title, options in groups.items():
        lines += [f"## {title}\n", "| Flag | Meaning | Commands |", "|---|---|---|"]
        for (usage, meaning), names in options.items():
            takers = "all" if len(names) == len(commands) else ", ".join(names)
            lines.append(f"| `{usage}` | {meaning} | {takers} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("options.md").write_text(reference(), "utf-8", newline="\n")
