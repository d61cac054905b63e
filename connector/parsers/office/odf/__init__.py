"""What ODT, ODS and ODP share."""
