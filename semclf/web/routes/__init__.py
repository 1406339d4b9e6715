"""The server's addresses: each reads a request, calls what stands behind it, and answers."""
