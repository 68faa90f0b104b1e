"""Self-contained pages: figures are embedded, and every value is escaped."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from powerstudy.files import write_text


def write_page(path: Path, template: str, **context: Any) -> None:
    """Render a template that extends `page.html.j2`, which wants a `title`.

    Templates can import the macros `table(Table)` and `figure(png_path, caption)` from
    `parts.html.j2`.
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("powerstudy.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["embedded"] = _embedded
    write_text(path, environment.get_template(template).render(**context))


def _embedded(png: Path) -> str:
    return f"data:image/png;base64,{b64encode(png.read_bytes()).decode()}"
