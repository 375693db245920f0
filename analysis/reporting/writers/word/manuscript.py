"""A whole document in the order of a manuscript."""

from collections.abc import Iterator

from analysis.core.yaml_text import to_yaml
from analysis.reporting.document import blocks as b
from analysis.reporting.document.outline import Document
from analysis.reporting.writers.text import data_size, versions_text
from analysis.reporting.writers.word.body import Body
from analysis.reporting.writers.word.elements import paragraph
from analysis.reporting.writers.word.package import Package


def write_word(document: Document) -> bytes:
    """Set the title, findings, cautions, sections, closing block and code as a .docx file."""
    package = Package(b.words(document.title))
    body = Body(package)
    blocks = [*_opening(document), *_sections(document), *_closing(document), *_code(document)]
    return package.save([paragraph("Title", body.runs(document.title)), *body.write(blocks)])


def _opening(document: Document) -> Iterator[b.Block]:
    yield from document.lede
    if document.findings:
        yield b.Heading(["Findings"], 2)
        yield b.Items([[finding] for finding, _ in document.findings], start=None)
    if document.cautions:
        yield b.Heading(["Read with care"], 2)
        yield from (caution for caution, _ in document.cautions)


def _sections(document: Document) -> Iterator[b.Block]:
    for section in document.sections:
        if section.level:
            yield b.Heading(section.heading, section.level)
        yield from section.blocks


def _closing(document: Document) -> Iterator[b.Block]:
    record = document.provenance.record
    yield b.Heading(["How this report was made"], 2)
    for data in record["data"]:
        checksum = b.Span([f"SHA-256 {data['sha256']}"], "code")
        yield b.Paragraph([f"{data['name']}: {data_size(data)}.", b.LineBreak(), checksum])
    yield b.Paragraph([f"Versions: {versions_text(record)}."])
    if record["settings"]:
        advice = document.provenance.advice
        yield b.Paragraph([f"{advice} --out paper.docx" if advice else "Settings:"])
        yield b.Verbatim(to_yaml(record["settings"]).rstrip())


def _code(document: Document) -> list[b.Block]:
    """Paper cannot fold code away, so it comes last, under the headings that it stood under."""
    blocks: list[b.Block] = []
    for section in document.sections:
        code = [b.Verbatim(block.source) for block in section.blocks if isinstance(block, b.Code)]
        if code and section.level:
            blocks.append(b.Folded(b.words(section.heading), list(code)))
        else:
            blocks += code
    return [b.Heading(["Code"], 2), *blocks] if blocks else []
