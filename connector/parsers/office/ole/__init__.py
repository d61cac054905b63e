"""OLE compound files, which hold DOC, XLS, PPT and MSG."""
