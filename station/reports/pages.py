"""HTML pages from the templates that lie beside the code."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_page(template: str, /, **values: object) -> str:
    """`template` is a path inside the package. Text stays text, and floats get two decimals."""
    pages = Environment(
        loader=PackageLoader("station", "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: f"{value:z.2f}" if isinstance(value, float) else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(values)
