"""Every page fits a small screen, and every control has a name that a screen reader can say."""

import re
import subprocess
import sys

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QListWidget,
    QMenu,
    QScrollArea,
    QWidget,
)

from confomics_desktop import theme
from tests.journeys.cohorts import write_cohort
from tests.journeys.user import words


def inspect(window):
    assert (window.width(), window.height()) == (1366, 700)
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or isinstance(widget.parent(), QComboBox | QAbstractSpinBox | QLineEdit):
            continue
        if isinstance(widget, QScrollArea):
            assert not widget.horizontalScrollBar().isVisible()
        elif isinstance(widget, QAbstractButton) and not widget.inherits("QTableCornerButton"):
            assert widget.text() or widget.accessibleName(), widget
        elif isinstance(widget, QComboBox | QAbstractSpinBox | QLineEdit | QListWidget):
            assert widget.accessibleName(), widget


def test_pages_fit_and_controls_are_named_even_with_long_names(user, tmp_path):
    long = "<b>" + "Müller_α_" * 18
    inspect(user.window)
    step = user.ask(write_cohort(tmp_path, "cohort_" * 12, outcome=long), long)
    user.unfold(step.more)
    for button in ("Next", "Next", "Advanced", "Run analysis", "Predict new samples", "Close"):
        inspect(user.window)
        user.press(button)
    for kind in ("dataset", "model"):
        user.show(kind)
        inspect(user.window)
    assert long in words(user.window)


def test_no_two_lines_of_a_menu_share_a_key(user):
    for menu in user.window.menuBar().findChildren(QMenu):
        keys = [key.lower() for action in menu.actions() for key in re.findall("&(.)", action.text())]
        assert len(keys) == len(set(keys)), menu.title()


def test_help_and_about(user):
    user.menu("Glossary")
    user.menu("About Confomics")
    assert "not a medical device" in words(user.window)


def luminance(colour):
    parts = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in QColor(colour).getRgbF()
    ]
    return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=lambda colours: colours.name)
def test_text_has_the_contrast_that_wcag_asks(colours):
    grounds = ("background", "surface", "sidebar", "accent_tint", "error_tint", "warning_tint", "good_tint")
    pairs = [(ink, ground) for ink in ("text", "muted", "accent", "error") for ground in grounds]
    for pair in (*pairs, ("on_accent", "accent")):
        dark, light = sorted(luminance(getattr(colours, name)) for name in pair)
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_the_window_is_built_without_numpy(tmp_path, monkeypatch):
    monkeypatch.setenv("CONFOMICS_HOME", str(tmp_path))
    script = "from confomics_desktop.app import *; launch().grab(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0
