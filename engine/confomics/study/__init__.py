"""A dataset and a question, checked against each other: samples, patients, columns and encoding."""
