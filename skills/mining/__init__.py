"""Finds procedures in conversations. Pure functions: nothing here touches the database."""
