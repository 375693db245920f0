"""A document as one HTML file that needs no network."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from analysis.reporting.document.outline import Document
from analysis.reporting.writers.html import write_html

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["html"] = lambda blocks: Markup(write_html(blocks))


def write_page(document: Document) -> str:
    """Set the title, findings, contents, sections and closing block."""
    return _TEMPLATES.get_template("page.html").render(document=document)
