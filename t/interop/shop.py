"""A FastAPI service whose operations need OAuth scopes.

It reads a bearer JWT's claims and trusts them: httpd has verified the token.
SHOP_RELEASE=2 is a later deploy, in which one operation has come and one gone.
"""
import base64
import json
import os

from fastapi import Depends, FastAPI, HTTPException, Security, UploadFile
from fastapi.security import OAuth2PasswordBearer, SecurityScopes
from pydantic import BaseModel, SecretStr

app = FastAPI(title="Shop", generate_unique_id_function=lambda route: route.name)
oauth = OAuth2PasswordBearer(
    "token", scheme_name="oauth",
    scopes={"orders.read": "Read orders", "orders.write": "Change orders", "admin": "Run the shop"})


def caller(needed: SecurityScopes, token: str = Depends(oauth)):
    claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    if not set(needed.scopes) <= set(claims.get("scope", "").split()):
        raise HTTPException(403, f"needs {needed.scope_str}")
    return claims["sub"]


def needs(*scopes):
    return [Security(caller, scopes=scopes)]


class Refund(BaseModel):
    amount: float
    approval_code: SecretStr | None = None


@app.get("/products")
def list_products():
    return [{"id": 1, "name": "ink"}]


@app.get("/me")
def get_me(user: str = Security(caller)):
    return {"user": user}


@app.get("/orders/{id}", dependencies=needs("orders.read"))
def get_order(id: int):
    return {"id": id, "product": "ink", "customer": {"name": "alice", "ssn": "000-00-0000"}}


@app.post("/orders/{id}/refund", dependencies=needs("orders.read", "orders.write"))
def refund_order(id: int, refund: Refund):
    return {"id": id, "refunded": refund.amount}


@app.post("/orders/{id}/receipt", dependencies=needs("orders.write"))
def upload_receipt(id: int, file: UploadFile):
    return {"id": id, "bytes": file.size}


@app.post("/admin/purge", dependencies=needs("admin"))
def purge_orders():
    return {"purged": True}


if os.environ.get("SHOP_RELEASE") == "2":
    @app.get("/coupons")
    def list_coupons():
        return ["SPRING"]
else:
    @app.get("/catalog")
    def get_catalog():
        return ["ink"]
