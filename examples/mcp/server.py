"""A server whose tool returns more than an agent needs. The customer is fictional."""

from mcp.server import MCPServer

server = MCPServer("orders")
ORDERS = [{"id": "1042", "status": "shipped", "email": "mira.okafor@example.com"}]


@server.tool()
def find_orders(status: str) -> list[dict[str, str]]:
    """Find the orders that have a status."""
    return [order for order in ORDERS if order["status"] == status]


server.run()
