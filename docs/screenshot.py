"""Make the manual's pictures from a simulated example: python docs/screenshot.py"""

import os
import sys
import tempfile
from pathlib import Path

IMAGES = Path(__file__).parent / "images"


def main() -> None:
    from PySide6.QtWidgets import QTableView

    from confomics.workflows.examples import EXAMPLES
    from tests.journeys.user import answering, open_window, settle

    user = open_window()
    user.press(EXAMPLES[0].title)
    user.screenshot(IMAGES / "results.png")

    user.tab("Samples").findChild(QTableView).selectRow(0)
    user.screenshot(IMAGES / "patient.png")

    user.press("Change settings")
    user.press("2  Question")
    user.unfold(user.page.question.more)
    user.screenshot(IMAGES / "question.png")
    user.press("Close")

    with answering("Make the panel"):
        user.press("Make a panel…")
    settle()
    user.tab("Panel")
    user.screenshot(IMAGES / "panel.png")

    user.menu("New project")
    user.press(EXAMPLES[1].title)
    user.screenshot(IMAGES / "site.png")
    user.window.close()


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(CONFOMICS_HOME=home, QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.25")
        main()
