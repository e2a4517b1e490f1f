"""The qmgr command."""
