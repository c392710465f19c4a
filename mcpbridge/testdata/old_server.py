"""A server on mcp 1.4.0, which hangs on a request that it does not know."""

from mcp.server.fastmcp import FastMCP

server = FastMCP("old")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two whole numbers."""
    return a + b


server.run()
