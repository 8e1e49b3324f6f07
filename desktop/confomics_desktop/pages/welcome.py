"""The home page: your own data, an example, or a recent project."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLayout, QWidget

from confomics.workflows.examples import EXAMPLES
from confomics_desktop import recent
from confomics_desktop.widgets.buttons import IconButton, Tile, button
from confomics_desktop.widgets.icons import IconView, app_icon
from confomics_desktop.widgets.layouts import STRETCH, add, clear, column, holder, row, scrolling
from confomics_desktop.widgets.text import ElidedLabel, Label, tooltip

_RECENT_SHOWN = 4
_EXAMPLES_IN_A_ROW = 3


class WelcomePage(QWidget):
    guide_wanted = Signal()
    import_wanted = Signal()
    project_wanted = Signal()
    example_chosen = Signal(object)
    recent_chosen = Signal(object)
    recent_dropped = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._listed: list[Path] | None = None
        self._recent = column(spacing=6)
        self._recent_panel = holder(column(Label("Recent projects", "heading"), self._recent, STRETCH))
        self._recent_panel.setFixedWidth(320)
        start = row(self._drop_zone(), self._recent_panel, spacing=20)
        heading = Label("Or try an example", "heading")
        self.setLayout(
            column(scrolling(self._masthead(), 4, start, 4, heading, self._examples(), widest=1000))
        )

    def list_recent(self, open_now: Path | None) -> None:
        paths = [path for path in recent.projects() if path != open_now][:_RECENT_SHOWN]
        if paths != self._listed:
            self._listed = paths
            clear(self._recent)
            add(self._recent, *map(self._recent_tile, paths))
            self._recent_panel.setVisible(bool(paths))

    def _masthead(self) -> QLayout:
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(64, 64))
        promise = "Predict an outcome from omics data, and see which patients need an expert."
        words = column(Label("Confomics", "display"), Label(promise, "lead"), spacing=0)
        guide = button("How it works", self.guide_wanted.emit, "quiet")
        masthead = row(logo, words, guide, spacing=16)
        masthead.setStretch(1, 1)
        return masthead

    def _drop_zone(self) -> QFrame:
        title = Label("Drop your data here", "title")
        kinds = Label("A matrix and its sample sheet: Excel, CSV, GEO, GCT, h5ad and more", "muted")
        private = Label("Nothing leaves this computer.", "muted")
        for label in (title, kinds, private):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choices = row(
            STRETCH,
            button("Import data…", self.import_wanted.emit, "primary"),
            button("Open project or model…", self.project_wanted.emit),
            STRETCH,
        )
        sign = row(STRETCH, IconView("import", "accent", 32), STRETCH)
        zone = QFrame()
        zone.setObjectName("dropzone")
        zone.setLayout(
            column(STRETCH, sign, title, kinds, 8, choices, 4, private, STRETCH, margins=(20,) * 4)
        )
        zone.setMinimumHeight(230)
        return zone

    def _examples(self) -> QLayout:
        grid = QGridLayout()
        grid.setSpacing(12)
        for position, example in enumerate(EXAMPLES):
            words = column(
                Label(example.title, "strong"), Label(example.description, "muted"), STRETCH, spacing=4
            )
            words.setContentsMargins(14, 10, 14, 10)
            tile = Tile(example.title, words, partial(self.example_chosen.emit, example))
            tile.setAccessibleDescription(example.description)
            grid.addWidget(tile, *divmod(position, _EXAMPLES_IN_A_ROW))
            grid.setColumnStretch(position % _EXAMPLES_IN_A_ROW, 1)
        return grid

    def _recent_tile(self, path: Path) -> Tile:
        untitled = recent.is_untitled(path)
        where = (recent.contents(path) or "Autosaved") if untitled else str(path.parent)
        remove = IconButton("close", f"Delete {path.stem}" if untitled else f"Take {path.stem} off this list")
        remove.clicked.connect(lambda: self.recent_dropped.emit(path))
        words = column(ElidedLabel(path.stem, "strong"), ElidedLabel(where, "muted"), spacing=0)
        content = row(IconView("folder"), words, remove, spacing=10, margins=(12, 8, 8, 8))
        tile = Tile(f"Open {path.stem}", content, lambda: self.recent_chosen.emit(path))
        tile.setToolTip(tooltip(str(path)))
        return tile
