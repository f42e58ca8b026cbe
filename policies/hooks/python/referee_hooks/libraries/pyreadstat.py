"""Hooks the functions of pyreadstat that read SPSS and SAS files."""

from referee_hooks.capture import add_hook
from referee_hooks.readers import process_input

for name in ("read_por", "read_sas7bdat", "read_sav"):
    add_hook("pyreadstat", name, process_input)
