"""Tests that need something optional skip without it and say so. In CI a skip is a failure (see conftest.py)."""

import importlib.util

import pytest


def need(found, what):
    if not found:
        pytest.skip(f"{what} is not installed")
    return found


def need_module(name):
    need(importlib.util.find_spec(name.partition(".")[0]), name)
    return importlib.import_module(name)
