"""Make the README's picture of the results: python docs/screenshot.py"""

import os
import sys
import tempfile
from pathlib import Path

IMAGE = Path(__file__).parent / "images" / "results.png"


def main() -> None:
    from confomics.analysis.examples import EXAMPLES

    from confomics_desktop.app import launch
    from tests.journeys.user import settle

    window = launch()
    window.resize(1280, 800)
    window.open_example(EXAMPLES[0])
    settle()
    window.grab().save(str(IMAGE))
    window.close()


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(CONFOMICS_HOME=home, QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
        main()
