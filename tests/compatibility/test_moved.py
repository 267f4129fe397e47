from importlib import import_module

import pytest

from foundation import moved


def test_every_old_path_leads_to_what_its_module_held():
    for old, homes in moved.table().items():
        there, here = import_module(old), import_module(homes[0])
        for name, value in vars(here).items():
            if not name.startswith("_") and f"{old}.{name}" not in moved.table():
                assert getattr(there, name) is value, f"{old}.{name}"


def test_the_paths_that_the_first_releases_docs_and_migrations_name_still_work():
    import learning.ids
    import learning.people.fields
    from learning.conversations.formats import claude_ai, detection
    from learning.hooks import Hook
    from learning.people import erasure
    from learning.web.panels import panel
    from skills.mining.vocabulary import purpose_of

    from foundation.encryption.fields import SealedText
    from learning.review import citing, extracting, proposing

    assert learning.people.fields.SealedText is SealedText
    assert learning.ids.new_id() and purpose_of("make lint") == "lint"
    assert claude_ai.FORMAT in detection.FORMATS
    assert isinstance(erasure.erasing, Hook)
    used = panel, erasure.receipt_json, extracting.extractor, extracting.miner, proposing.propose
    assert all(map(callable, (*used, proposing.Draft, citing.Citation)))


def test_a_class_that_was_renamed_has_its_old_name_at_its_old_path():
    from learning.conversations.formats.codex import Reader

    from conversations.formats.codex import Parser

    assert Reader is Parser


def test_a_path_that_never_was_is_not_found():
    with pytest.raises(ModuleNotFoundError):
        import_module("learning.people.nobody")
    with pytest.raises(ImportError):
        from learning.people import nobody  # noqa: F401
