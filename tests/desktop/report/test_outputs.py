import csv
import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtGui import QFontMetricsF, QImage
from python_calamine import CalamineWorkbook

from confomics.findings import Refusal
from confomics.progress import Cancelled, Progress
from confomics.report import describe
from confomics.report.document import (
    DISCLAIMER,
    Axis,
    Figure,
    Heading,
    Paragraph,
    Points,
    Ranges,
    Report,
    Section,
    text_table,
)
from confomics.report.export.spreadsheet_text import as_text
from confomics.report.one_sample import describe_sample
from confomics.report.reading import Reading
from confomics_desktop.fonts import drawing_font, load_fonts
from confomics_desktop.renderers.images import for_print, rasterised, write_image
from confomics_desktop.renderers.outputs import write_outputs
from confomics_desktop.renderers.pdf import PdfOptions, write_pdf
from confomics_desktop.renderers.plot_frame import frame_of
from confomics_desktop.renderers.plots import draw
from confomics_desktop.renderers.workbook import write_workbook
from confomics_desktop.theme import LIGHT
from tests.report_runs import HOSTILE, KINDS, LONG, run_of

pytestmark = pytest.mark.usefixtures("qapp")


def pages_of(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def written(kind, folder):
    write_outputs(run_of(kind), folder)
    with (folder / "predictions.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return rows, json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_run_is_written_and_its_files_agree(kind, tmp_path):
    rows, summary = written(kind, tmp_path / "new folder")
    for name, figures in summary["cohorts"].items():
        answers = [row["answer"] for row in rows if row["cohort"] == name]
        assert {answer: answers.count(answer) for answer in figures["answers"]} == figures["answers"]
        assert len(answers) == figures["samples"]
    first_page = " ".join(PdfReader(tmp_path / "new folder" / "report.pdf").pages[0].extract_text().split())
    assert all(figures["summary"] in first_page for figures in summary["cohorts"].values())


def test_predictions_of_classes_have_the_fixed_columns_and_exact_p_values(tmp_path):
    rows, summary = written("binary", tmp_path)
    assert ",".join(rows[0]) == (
        ""
        "sample,cohort,truth,prediction,answer,region,p(no),p(yes),status,low(no),high(no),low(yes),high(yes),ruled_out,score(no),score(yes)"
    )
    assert [float(row["p(yes)"]) for row in rows[:150]] == run_of("binary").cohorts[0].evidence.p_values[
        :, 1
    ].tolist()
    assert all(
        row["region"] == " | ".join(c for c in ("no", "yes") if float(row[f"p({c})"]) > 0.1 + 1e-9)
        for row in rows[:150]
    )
    assert {(row["cohort"], row["truth"]) for row in rows[150:]} == {("unlabelled", "")}
    covered = np.mean([row["truth"] in row["region"].split(" | ") for row in rows[:150]])
    assert summary["cohorts"]["labelled"]["coverage"]["value"] == pytest.approx(covered)
    assert "shift" not in summary


def test_a_withheld_interval_is_unbounded_and_the_shift_is_recorded(tmp_path):
    rows, summary = written("all withheld", tmp_path)
    assert list(rows[0])[5:] == ["lower", "upper", "status", "score"]
    assert {tuple(row.values())[4:8] for row in rows} == {("withheld", "-inf", "inf", "void")}
    assert summary["shift"]["p_value"] < 0.05
    assert "shift-detected" in [finding["code"] for finding in summary["findings"]]
    assert not any(claim["guaranteed"] for claim in summary["claims"])


@pytest.mark.parametrize("text", ["=1+1", "@cmd", "+A1", "-2+3", "-1 | =A1", "\t=1", "-cmd|' /C calc'!A0"])
def test_a_formula_gets_an_apostrophe(text):
    assert as_text(text) == "'" + text


@pytest.mark.parametrize("text", ["-1", "+2.5e-3", "-1 | 1", "+", "a=b", "Müller-α", ""])
def test_other_text_does_not(text):
    assert as_text(text) == text


def test_hostile_names_stay_text_in_every_file(tmp_path):
    rows, _ = written("ten", tmp_path)
    assert [row["sample"] for row in rows[:6]] == ["'" + HOSTILE[0], *HOSTILE[1:], LONG * 2, "001"]
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    first_page = " ".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())
    assert all(name in first_page for name in HOSTILE)

    write_workbook(describe(run_of("ten")), tmp_path / "book.xlsx")
    header, *cells = (
        CalamineWorkbook.from_path(tmp_path / "book.xlsx")
        .get_sheet_by_name("Samples", load_merged_cells=False)
        .to_python()
    )
    assert [row[0] for row in cells[:6]] == [*HOSTILE, LONG * 2, "001"]
    column = header.index(f"p({HOSTILE[0]})")
    assert [row[column] for row in cells] == pytest.approx([float(row[f"p({HOSTILE[0]})"]) for row in rows])
    with zipfile.ZipFile(tmp_path / "book.xlsx") as book:
        assert not [name for name in book.namelist() if b"<f>" in book.read(name)]


def test_the_pdf_is_vector_and_searchable_with_its_fonts_page_numbers_and_every_sample(tmp_path):
    write_pdf(describe(run_of("binary")), tmp_path / "r.pdf")
    reader, pages = PdfReader(tmp_path / "r.pdf"), pages_of(tmp_path / "r.pdf")
    assert not [image for page in reader.pages for image in page.images]
    fonts = [font.get_object() for page in reader.pages for font in page["/Resources"]["/Font"].values()]
    assert all("/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"] for font in fonts)
    assert all(f"Page {at + 1} of {len(pages)}" in page for at, page in enumerate(pages))
    everything = " ".join(pages)
    assert everything.count(DISCLAIMER) == 1
    assert all(name in everything for cohort in run_of("binary").cohorts for name in cohort.samples)
    assert run_of("binary").provenance.sources[0].sha256 in everything
    listing = [page for page in pages if len(re.findall(r"S\d{4}", page)) > 10]
    assert len(listing) > 1
    assert all("Sample Cohort Answer Check Region" in page for page in listing)


def test_a_heading_is_never_parted_from_its_table_wherever_the_page_ends(tmp_path):
    table, found_on = text_table("Caption", ["Name"], [[f"row{at}"] for at in range(20)]), set()
    for lines in range(26, 38):
        blocks = (*(Paragraph("Filler.") for _ in range(lines)), Heading("Topic"), Paragraph("Intro."), table)
        write_pdf(Report("Title", "", (Section("one", "One", blocks),)), tmp_path / "r.pdf")
        number, page = next(each for each in enumerate(pages_of(tmp_path / "r.pdf")) if "Topic" in each[1])
        assert "Caption Name row0 row1" in page
        found_on.add(number)
    assert found_on == {0, 1}


def test_long_names_stay_inside_a_figure():

    load_fonts()
    metrics = QFontMetricsF(drawing_font(11))
    for figure in (block for block in describe(run_of("ten")).blocks if isinstance(block, Figure)):
        frame = frame_of(figure, 330, 300)
        assert all(metrics.horizontalAdvance(text) <= frame.plot.left() for _, text in frame.y_ticks)
        assert all(place.x() + 22 + metrics.horizontalAdvance(text) <= 330 for _, place, text in frame.legend)


def test_title_author_logo_paper_and_sections_are_the_users(tmp_path):
    logo = QImage(300, 100, QImage.Format.Format_RGB32)
    logo.fill("teal")
    logo.save(str(tmp_path / "logo.png"))
    left_out = frozenset({"summary", "data", "performance", "coverage", "features", "samples", "shift"})
    options = PdfOptions("<i>Ours</i>", "Lab Ω", tmp_path / "logo.png", "Letter", left_out)
    write_pdf(describe(run_of("shifted")), tmp_path / "r.pdf", options)
    reader, pages = PdfReader(tmp_path / "r.pdf"), pages_of(tmp_path / "r.pdf")
    assert (reader.metadata.title, reader.metadata.author) == ("<i>Ours</i>", "Lab Ω")
    assert (reader.pages[0].mediabox.width, reader.pages[0].mediabox.height) == (612, 792)
    assert len(reader.pages[0].images) == 1
    assert all(text in pages[0] for text in ("<i>Ours</i>", "Lab Ω", "Not validated on this cohort"))
    assert pages[1].startswith("Methods")


@pytest.mark.parametrize(("kind", "row"), [("ten", 4), ("shifted", 161), ("all withheld", 0), ("number", 3)])
def test_a_samples_pdf_is_one_page_and_names_nobody_else(kind, row, tmp_path):
    result = run_of(kind)
    write_pdf(describe_sample(Reading(result), row), tmp_path / "one.pdf")
    (page,) = pages_of(tmp_path / "one.pdf")
    names = [name for cohort in result.cohorts for name in cohort.samples]
    assert names[row][:30] in page
    assert set(re.findall(r"\b[SN]P?\d+\b", page)) <= {names[row]}


def test_a_failed_or_cancelled_export_leaves_the_old_file(tmp_path):
    target, report, cancelled = tmp_path / "old", describe(run_of("ranked")), Progress()
    target.write_text("old")
    cancelled.cancelled.set()
    for write in (write_pdf, write_workbook):
        with pytest.raises(Cancelled):
            write(report, target, progress=cancelled)
        with pytest.raises(Refusal, match="could not be saved"):
            write(report, tmp_path / "absent" / "file")
    with pytest.raises(Refusal, match="could not be read as an image"):
        write_pdf(report, target, PdfOptions(logo=target))
    with pytest.raises(Refusal, match="could not be made"):
        write_outputs(run_of("ranked"), target / "folder")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("old", "old")]


def test_a_figure_saves_as_png_for_print_and_as_svg_with_its_text(tmp_path):
    load_fonts()
    figure = next(
        block
        for block in describe(run_of("ten")).blocks
        if getattr(block, "title", "") == "Coverage by true class"
    )
    for name in ("f.png", "f.svg"):
        write_image(for_print(replace(figure, title="A & <b>")), tmp_path / name)
    image = QImage(str(tmp_path / "f.png"))
    assert image.width() > 1500
    assert round(image.dotsPerMeterX() * 0.0254) == 300
    svg = ElementTree.parse(tmp_path / "f.svg")
    text = "".join(element.text for element in svg.iter("{http://www.w3.org/2000/svg}text"))
    assert all(name in text for name in ("A & <b>", *HOSTILE))


def test_outputs_need_no_display(tmp_path):
    script = (
        "import sys, pathlib; from tests.report_runs import run_of;"
        "from confomics_desktop.renderers.outputs import write_outputs;"
        "write_outputs(run_of('ranked'), pathlib.Path(sys.argv[1]))"
    )
    hidden = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    subprocess.run(
        [sys.executable, "-c", script, tmp_path],
        env=environment,
        cwd=Path(__file__).parents[3],
        check=True,
        timeout=120,
    )
    assert "At 90% confidence" in pages_of(tmp_path / "report.pdf")[0]


def test_a_workbook_takes_any_text_and_any_section_title(tmp_path):
    texts = ["<r>a & b</r>", "{=A1}", "mailto:someone", "1-Mar"]
    sections = tuple(
        Section(f"{at}", "[a/b]: " + LONG, (text_table("T", ["Name"], [[t] for t in texts]),))
        for at in range(3)
    )
    write_workbook(Report("Title", "", sections), tmp_path / "book.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "book.xlsx").get_sheet_by_index(2, load_merged_cells=False)
    assert [row[0] for row in sheet.to_python()] == ["Name", *texts]


@pytest.mark.parametrize("unit", [1e-9, 1, 1e20])
def test_marks_are_drawn_at_their_values_in_any_unit(unit):
    load_fonts()
    points = Points(np.array([2.5 * unit]), np.array([7.5 * unit]), "wrong", size=10)
    unbounded = Ranges(np.array([5.0 * unit]), np.array([-np.inf]), np.array([np.inf]), "text", standing=True)
    axis = Axis(limits=(0, 10 * unit))
    drawing = draw(Figure("", axis, axis, (points, unbounded)), LIGHT, 400, 300)
    image, plot = rasterised(drawing, 2, "white"), drawing.frame.plot

    def colour_at(across, down):
        return image.pixelColor(
            int(2 * (plot.left() + across * plot.width())), int(2 * (plot.top() + down * plot.height()))
        ).name()

    assert [colour_at(0.25, 0.25), colour_at(0.25, 0.75)] == [LIGHT.error, "#ffffff"]
    assert [colour_at(0.5, 0.01), colour_at(0.5, 0.99), colour_at(0.5, 1.02)] == [
        LIGHT.text,
        LIGHT.text,
        "#ffffff",
    ]
