from signoff.mcp import listing
from tests.compatibility import surface


def test_no_command_option_route_field_tool_setting_table_or_job_is_removed(db):
    now = surface.current()
    assert sorted(surface.promised() - now) == [], "programs depend on these: put them back"
    assert sorted(now - surface.promised()) == [], "run: python -m tests.compatibility.surface"


def test_the_mcp_servers_catalogue_is_that_of_its_tools():
    assert listing.catalogue() == surface.catalogue(), "run: python -m tests.compatibility.surface"
