"""Spotting rows that look like one subject's, which would be both trained on and tested."""

from analysis.core.notes import Note
from analysis.inputs.dataset import Dataset
from analysis.inputs.roles.dependence import copied_rows, signs_beyond, signs_of_copies


def repeated_row_notes(dataset: Dataset) -> tuple[Note, ...]:
    """Point out an identifier that repeats, or copies of the outcome and predictors."""
    return tuple(Note(sign, "repeated_rows") for sign in _signs(dataset))


def _signs(dataset: Dataset) -> tuple[str, ...]:
    if dataset.subject and dataset.groups is not None:
        return (
            f"Rows that share a value of {dataset.subject} were taken to be one subject's, and "
            "kept together. If they are unrelated, give groups=False.",
            *signs_beyond(dataset.used_rows, dataset.keys, dataset.groups),
        )
    if dataset.has_copies:
        return (
            "Some rows are exact copies of others, and were kept together.",
            *signs_beyond(dataset.used_rows, dataset.keys, dataset.groups),
        )
    # Under cbind, each of the user's rows has become two.
    if dataset.groups is not None or dataset.counted_data is not None:
        return ()
    signs = signs_beyond(dataset.used_rows, dataset.keys)
    if signs or dataset.sampling.frequency is not None:
        return tuple(signs)
    outcome = dataset.outcome.name
    if copied_rows(dataset.predictors, dataset.used_rows[outcome]) is None:
        return ()
    return tuple(signs_of_copies(dataset.used_rows[[outcome, *dataset.headers]], outcome))
