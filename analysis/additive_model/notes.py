"""What the reader of an additive model should know about its fit."""

from analysis.additive_model.axes import LevelAxis
from analysis.additive_model.predictor import AdditivePredictor
from analysis.core.errors import listing
from analysis.core.notes import Note, Severity
from analysis.inputs.codebook.codes import code_notes
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.by_column.sample import Sample

# With fewer of the rarer outcome than this, the prior has as much say as the data.
FEW_OUTCOMES = 20


def fit_notes(
    dataset: AdditiveDataset, sample: Sample, predictor: AdditivePredictor
) -> tuple[Note, ...]:
    """Tell of special codes, subjects, columns and levels without an effect, and too few events."""
    effects = predictor.main_effects
    notes = code_notes(dataset.predictors, dataset.headers)
    if dataset.subject:
        words = (
            f"Rows that share a value of {dataset.subject} were taken to be one subject's, which "
            "increases the shrinkage. If they are unrelated, give groups=False."
        )
        notes.append(Note(words, "subjects"))
    if idle := [name for name in dataset.headers if name not in effects]:
        words = (
            f"No effect was fitted for {listing(idle)}: a predictor must vary, and a category "
            f"needs a level that {FEWEST_SUBJECTS} subjects or more share."
        )
        notes.append(Note(words, "no-effect"))
    pooled = [
        name
        for name, effect in effects.items()
        if isinstance(axis := effect.axes[0], LevelAxis)
        and len(axis.levels) not in effect.unseen[0]
    ]
    if pooled:
        words = f"The rarest levels of {listing(pooled)} are pooled, and their names are not kept."
        notes.append(Note(words, "pooled-levels"))
    if sample.rarer_outcomes < FEW_OUTCOMES - 1e-9:
        size = "" if dataset.sampling.weights is None else "an effective "
        words = (
            f"With only {size}{sample.rarer_outcomes:.0f} of the rarer outcome, the effects are "
            "shrunk heavily, and a flat curve does not show that a predictor is unimportant."
        )
        notes.append(Note(words, "few-events", Severity.CAUTION))
    return tuple(notes)
