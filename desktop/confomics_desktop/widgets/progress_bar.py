"""A bar that shows a share."""

from PySide6.QtWidgets import QProgressBar


class ProgressBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__()
        self.setRange(0, 1000)
        self.setTextVisible(False)
        self.setAccessibleName("Progress")

    def set_share(self, share: float) -> None:
        self.setValue(round(1000 * share))
