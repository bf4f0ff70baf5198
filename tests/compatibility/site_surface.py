"""A script that prints the site's routes with their query parameters, as JSON.

Only a release's own interpreter runs it, so it names that release's modules, whatever they are called today.
"""

import json
import warnings
from importlib import import_module
from inspect import signature
from unittest import mock

from fastapi import APIRouter


def routes():
    add = mock.patch.object(APIRouter, "add_api_route", autospec=True, side_effect=APIRouter.add_api_route)
    with add as added:  # The OpenAPI document leaves some out.
        create_app = import_module("arena.web.app").create_app
        app = create_app(*[None for each in signature(create_app).parameters.values() if each.default is each.empty])
    found = {call.args[0].prefix + call.args[1].replace(":path", ""): [] for call in added.call_args_list}
    for document in (app.openapi(), import_module("arena.web.openapi").document()):
        for path, methods in document["paths"].items():
            queries = [each["name"] for each in methods["get"].get("parameters", ()) if each["in"] == "query"]
            found[path] = sorted({*found.get(path, ()), *queries})
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # GET and HEAD share their operations' ids.
    print(json.dumps(routes()))
