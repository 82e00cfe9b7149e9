"""Usage: rank.py fastmcp|bm25|sezzlee DOCUMENT QUERIES [DOCUMENT QUERIES]...

The peers' rankings, printed as t/bench/rank.c prints ours. "fastmcp" runs
FastMCP's own index on its own tools. "bm25" is BM25 with k1 1.2 and b 0.75 over
all the words of a tool. "sezzlee" is written here after the original's formula:
the same BM25, with the name counted 3 times and the description 1.5, and each
query word of 3 letters or more as a prefix.
"""

import asyncio
import json
import logging
import math
import re
import sys
from collections import Counter

import httpx
from fastmcp import FastMCP
from fastmcp.server.transforms.search.base import _extract_searchable_text
from fastmcp.server.transforms.search.bm25 import _BM25Index

HITS = 10
K1, B = 1.2, 0.75


def read_tools(path):
    with open(path, encoding="utf-8") as file:
        server = FastMCP.from_openapi(
            json.load(file),
            client=httpx.AsyncClient(base_url="http://127.0.0.1"),
            validate_output=False,
            dereference_schemas=False,
        )
    return asyncio.run(server.list_tools())


def fastmcp(tools):
    index = _BM25Index()
    index.build([_extract_searchable_text(tool) for tool in tools])
    return lambda query: index.query(query, HITS)


def words(text):
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"[^\W_]+", text.lower())


def weighted_words(tool):
    route = tool._route
    description = f"{route.summary or ''} {route.description or ''}"
    rest = [route.path, *route.tags, *tool.parameters.get("properties", {})]
    counts = Counter()
    for weight, text in (
        (3, route.operation_id or f"{route.method} {route.path}"),
        (1.5, description),
        (1, " ".join(rest)),
    ):
        for word in words(text):
            counts[word] += weight
    return counts


def schema_texts(schema):
    yield str(schema.get("description", ""))
    yield from map(str, schema.get("enum", []))
    for name, child in [*schema.get("properties", {}).items(), ("", schema.get("items"))]:
        yield name
        if isinstance(child, dict):
            yield from schema_texts(child)


def all_words(tool):
    route = tool._route
    texts = [route.operation_id, route.summary, route.description, route.path, *route.tags]
    texts += [*schema_texts(tool.parameters), *schema_texts(tool.output_schema or {})]
    return Counter(words(" ".join(filter(None, texts))))


def plain(tools):
    return bm25(tools, [all_words(tool) for tool in tools], takes_prefixes=False)


def sezzlee(tools):
    return bm25(tools, [weighted_words(tool) for tool in tools], takes_prefixes=True)


def bm25(tools, documents, takes_prefixes):
    lengths = [counts.total() for counts in documents]
    mean_length = sum(lengths) / len(lengths)
    postings = {}
    for at, counts in enumerate(documents):
        for word, count in counts.items():
            postings.setdefault(word, {})[at] = count

    def search(query):
        scores = Counter()
        for word in dict.fromkeys(words(query)):
            found = Counter(postings.get(word))
            for term in postings if takes_prefixes and len(word) >= 3 else ():
                if term != word and term.startswith(word):
                    found.update(postings[term])
            idf = math.log(1 + (len(tools) - len(found) + 0.5) / (len(found) + 0.5))
            for at, count in found.items():
                norm = K1 * (1 - B + B * lengths[at] / mean_length)
                scores[at] += idf * count * (K1 + 1) / (count + norm)
        return sorted(scores, key=lambda at: (-scores[at], tools[at].name))[:HITS]

    return search


def main(ranking, *files):
    logging.disable()
    for document, queries in zip(files[::2], files[1::2]):
        tools = read_tools(document)
        search = {"fastmcp": fastmcp, "bm25": plain, "sezzlee": sezzlee}[ranking](tools)
        with open(queries, encoding="utf-8") as file:
            for query in file:
                routes = (tools[at]._route for at in search(query))
                print("\t".join(f"{r.method} {r.path}" for r in routes))


main(*sys.argv[1:])
