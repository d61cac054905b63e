"""The strategies that Pagedex comes with."""
