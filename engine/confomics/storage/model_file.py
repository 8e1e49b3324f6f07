"""A model's file."""

from pathlib import Path

from confomics.analysis.model import load_model, save_model

__all__ = ["load_model", "patient_data_path", "save_model"]


def patient_data_path(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.stem}.patient-data.cfd")
