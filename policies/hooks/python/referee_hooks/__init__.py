"""The hooks that run inside the Python processes of an audited package."""
