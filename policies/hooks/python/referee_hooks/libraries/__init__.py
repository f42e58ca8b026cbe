"""One module for each captured library, named after the library's top-level package.

A module is imported just before its library is, so it must not import that library or numpy. It calls
capture.add_hook() for each function to capture.
"""
