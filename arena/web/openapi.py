"""The API's OpenAPI description, derived from league.proto so that the two cannot disagree."""

import re
from functools import cache
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from arena import __version__
from arena.install.resources import resource
from arena.protocol.v1 import league_pb2 as pb
from arena.web.api import ENDPOINTS, GAME_PATH, PREFIX, Endpoint

Schema = dict[str, Any]

_ABOUT = (
    "Read-only. What is public needs no token; for the rest, send `Authorization: Bearer TOKEN`. A `variant` is a spec "
    "or a ladder's name. Lists are paged by `offset` and `limit`, which is 100 unless given and at most 1000. A "
    "`score` is a mean game score, and `low` and `high` are its 95% interval; all are null without evidence."
)
_SCALARS: dict[int, Schema] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_UINT32: {"type": "integer", "minimum": 0},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
}
_OTHER_SCHEMAS: dict[str, Schema] = {
    "Record": {
        "type": "object",
        "description": "One game's cards and actions, in the form that `arena replay` reads.",
        "properties": {
            "format_version": {"type": "integer"},
            "variant": {"type": "string"},
            "rules_version": {"type": "integer"},
            "bots": {"type": "array", "items": {"type": "string"}, "description": "By seat."},
            "scores": {"type": "array", "items": {"type": "number"}, "description": "By seat."},
            "hands": {"type": "array", "items": {"type": "object"}, "description": "Each one's cards and actions."},
        },
    },
    "Error": {
        "type": "object",
        "description": "A refusal, with status 400 or 404.",
        "properties": {"error": {"type": "string", "description": "The cause and the remedy."}},
    },
}
_DECLARATION = re.compile(r"^((?: *//.*\n)*) *(?:message (\w+)|[\w. ]+ (\w+) = \d+;)", re.MULTILINE)


@cache
def _comments() -> dict[str, str]:
    """Return the comments of league.proto, by `Message` and `Message.field`. Generated code does not keep them."""
    comments, message = {}, ""
    source = resource(f"protos/{pb.DESCRIPTOR.name}").read_text(encoding="utf-8")
    for comment, declared, field in _DECLARATION.findall(source):
        message = declared or message
        comments[f"{message}.{field}" if field else message] = " ".join(comment.replace("//", "").split())
    return comments


def _described(name: str) -> Schema:
    return {"description": comment} if (comment := _comments().get(name)) else {}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _add_message(message: Descriptor, schemas: dict[str, Schema]) -> Schema:
    if message.name not in schemas:
        schema = schemas[message.name] = {"type": "object", **_described(message.name)}
        schema["required"] = [field.name for field in message.fields]
        schema["properties"] = {
            field.name: _field(field, schemas) | _described(f"{message.name}.{field.name}") for field in message.fields
        }
    return _reference(message.name)


def _field(field: FieldDescriptor, schemas: dict[str, Schema]) -> Schema:
    if field.message_type is None:
        one = _SCALARS[field.type]
    elif field.message_type.name == "Timestamp":
        one = {"type": "string", "format": "date-time"}
    else:
        one = _add_message(field.message_type, schemas)
    if field.is_repeated:
        return {"type": "array", "items": one}
    return {"anyOf": [one, {"type": "null"}]} if field.has_presence else one


def _parameter(name: str, path: str, schema: Schema) -> Schema:
    in_path = f"{{{name}}}" in path
    return {"name": name, "in": "path" if in_path else "query", "required": in_path, "schema": schema}


def _operation(name: str, summary: str, parameters: list[Schema], reply: Schema) -> Schema:
    responses = {
        status: {"description": meaning, "content": {"application/json": {"schema": schema}}}
        for status, meaning, schema in (("200", summary, reply), ("4XX", "A refusal", _reference("Error")))
    }
    return {"get": {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}}


def _endpoint(endpoint: Endpoint, schemas: dict[str, Schema]) -> Schema:
    request = endpoint.method.input_type
    parameters = [
        _parameter(field.name, endpoint.path, _SCALARS[field.type]) | _described(f"{request.name}.{field.name}")
        for field in request.fields
    ]
    return _operation(endpoint.rpc, endpoint.summary, parameters, _add_message(endpoint.method.output_type, schemas))


@cache
def document() -> Schema:
    schemas: dict[str, Schema] = {}
    paths = {PREFIX + endpoint.path: _endpoint(endpoint, schemas) for endpoint in ENDPOINTS}
    numbers = [
        _parameter(name, GAME_PATH, _SCALARS[FieldDescriptor.TYPE_UINT32]) for name in ("id", "deal", "rotation")
    ]
    summary = "One game of a finished match; deals and rotations count from 0"
    paths[PREFIX + GAME_PATH] = _operation("GetGame", summary, numbers, _reference("Record"))
    return {
        "openapi": "3.1.0",
        "info": {"title": "Card Arena", "version": __version__, "description": _ABOUT},
        "paths": paths,
        "components": {"schemas": schemas | _OTHER_SCHEMAS},
    }
