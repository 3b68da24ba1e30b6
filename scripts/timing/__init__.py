"""The measurements behind speed.py, stress.py and compare.py."""
