"""The ``ruleout`` command. Each command imports its heavy libraries only when it runs."""

import typer

from ruleout.cli._console import Commands

app = typer.Typer(
    cls=Commands,
    help="From a table of cases to a risk model and a certified rule-out threshold.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _main() -> None:
    pass
