"""Filling the HTML templates. Everything passed in is escaped."""

from pathlib import Path
from typing import Any

import jinja2

from ruleout.report import formats

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ruleout.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(formats.FILTERS)


def write_page(template: str, path: Path, **context: Any) -> None:
    path.write_text(_TEMPLATES.get_template(template).render(context), encoding="utf-8")
