"""The one pass that reads and checks recordings, finds copies and cuts windows."""
