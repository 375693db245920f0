"""How settings arrive and are checked: as flags, YAML or a parameters cell."""
