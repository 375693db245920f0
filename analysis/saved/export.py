"""Writing a saved model out in the form that a file's name asks for."""

from pathlib import Path
from typing import Any

from analysis.core.errors import SettingError, listing
from analysis.core.files import check_not_input, write_outputs
from analysis.saved.loading import load_model

CODE_OPTIONS = ("name_rare_levels", "complete_rows_only")
PICTURES = (".png", ".pdf", ".svg")
OPTIONS: dict[str, tuple[str, ...]] = {
    ".sql": ("table", "dialect", "keep", *CODE_OPTIONS),
    ".sas": ("table", *CODE_OPTIONS),
    ".xlsx": CODE_OPTIONS,
    ".html": (),
    **dict.fromkeys(PICTURES, ("at",)),
}


def export_model(model_path: Path, out: Path, **options: Any) -> None:
    """Write the file. ``name_rare_levels`` is the path of the data that the model was fitted to."""
    suffix = out.suffix.lower()
    if suffix not in OPTIONS:
        raise SettingError(f"Cannot export to {out.name}. The endings are {listing(OPTIONS, 10)}.")
    if idle := [f"--{name.replace('_', '-')}" for name in options if name not in OPTIONS[suffix]]:
        raise SettingError(f"A {suffix} file has no use for {listing(idle)}.")
    data_path = options.get("name_rare_levels")
    check_not_input([out], filter(None, [model_path, data_path]))
    model = load_model(model_path)
    if data_path:
        from analysis.inputs.readers import read_data

        options["name_rare_levels"] = read_data(data_path)
    if suffix == ".xlsx":
        model.to_excel(out, **options)
    elif suffix == ".html":
        model.calculator().save(out)
    elif suffix in PICTURES:
        at = {header: values for header, *values in options.get("at", ())}
        model.nomogram(at).save(out)
    else:
        text = model.to_sql(**options) + ";\n" if suffix == ".sql" else model.to_sas(**options)
        write_outputs({out: lambda draft: draft.write_bytes(text.encode())})
