"""Usage: fastmcp_server.py PORT BACKEND-URL DOCUMENT

FastMCP at its fastest: schemas keep their references, results are not
validated, and search answers in Markdown.
"""

import json
import sys

import httpx
from fastmcp import FastMCP
from fastmcp.server.transforms.search import (
    BM25SearchTransform,
    serialize_tools_for_output_markdown,
)

port, backend, path = sys.argv[1:]
with open(path, encoding="utf-8") as document:
    server = FastMCP.from_openapi(
        json.load(document),
        client=httpx.AsyncClient(base_url=backend, trust_env=False),
        validate_output=False,
        dereference_schemas=False,
    )
server.add_transform(
    BM25SearchTransform(search_result_serializer=serialize_tools_for_output_markdown)
)
server.run(
    transport="http",
    host="127.0.0.1",
    port=int(port),
    stateless_http=True,
    json_response=True,
    show_banner=False,
    log_level="warning",
    uvicorn_config={"access_log": False},
)
