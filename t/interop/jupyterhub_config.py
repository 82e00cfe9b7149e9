"""A JupyterHub with its REST API alone: no proxy, and no notebook servers."""
import json
import os

from jupyterhub.proxy import Proxy


class NoProxy(Proxy):
    should_start = False

    async def add_route(self, routespec, target, data):
        pass

    async def delete_route(self, routespec):
        pass

    async def get_all_routes(self):
        return {}


settings = json.loads(os.environ["HUB_SETTINGS"])

c = get_config()  # noqa: F821
c.JupyterHub.hub_bind_url = settings["url"]
c.JupyterHub.proxy_class = NoProxy
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.db_url = "sqlite:///:memory:"
c.JupyterHub.cookie_secret = os.urandom(32)
c.JupyterHub.api_tokens = {token: user for user, token in settings["tokens"].items()}
c.JupyterHub.load_roles = settings["roles"]
c.Authenticator.allowed_users = set(settings["tokens"])
c.Authenticator.admin_users = set(settings["admins"])
