"""What every page shares: panels, paging, error handling and template tags."""
