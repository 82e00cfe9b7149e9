"""The shop, with reads that take no argument and need scopes."""
from shop import app, needs


@app.get("/orders", dependencies=needs("orders.read"))
def list_orders():
    return [{"id": 1}]


@app.get("/admin/staff", dependencies=needs("admin"))
def list_staff():
    return ["root"]


@app.get("/admin/export", dependencies=needs("admin", "orders.read"))
def export_orders():
    return [{"id": 1}]
