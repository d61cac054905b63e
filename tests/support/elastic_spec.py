"""Checking a request against Elastic's published API specification, which `scripts/elastic-spec` fetches.

This is stricter than the specification where that is open: an unknown analyzer type or index setting is an error.
"""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl

FOLDER = Path(__file__).parents[2] / ".cache" / "elastic-spec"
VERSIONS = (8, 9)

_BUILT_IN = {"string": str, "boolean": bool, "number": int | float, "null": type(None)}


def available():
    return all((FOLDER / f"{version}.json").exists() for version in VERSIONS)


@cache
def specification(version):
    return Specification(json.loads((FOLDER / f"{version}.json").read_bytes()))


def errors(requests):
    """What either version finds wrong with any of the requests that a relay has had."""
    return [
        f"{version}: {request.method} {request.path}: {error}"
        for version in VERSIONS
        for request in requests
        for error in specification(version).errors(request.method, request.target, request.body)
    ]


def _key(name):
    return name["namespace"], name["name"]


def _instance(namespace, name):
    return {"kind": "instance_of", "type": {"namespace": namespace, "name": name}}


class Specification:
    def __init__(self, schema):
        self._types = {_key(each["name"]): each for each in schema["types"]}
        routes = [(url, endpoint) for endpoint in schema["endpoints"] for url in endpoint["urls"]]
        self._routes = [
            (re.compile(re.sub(r"\{\w+\}", "[^/_][^/]*", url["path"])), url["methods"], endpoint)
            for url, endpoint in sorted(routes, key=lambda route: route[0]["path"].count("{"))
        ]

    def endpoint(self, method, target):
        path = target.partition("?")[0]
        return next((each for url, methods, each in self._routes if method in methods and url.fullmatch(path)), None)

    def errors(self, method, target, body):
        """What is wrong with the request's route, parameters and body."""
        endpoint = self.endpoint(method, target)
        if not endpoint:
            return [f"no endpoint for {method} {target}"]
        request = self._types[_key(endpoint["request"])]
        found = self._parameters(request, target.partition("?")[2])
        if not body:
            return found + (["the body is missing"] if endpoint["requestBodyRequired"] else [])
        if endpoint["name"] in {"bulk", "msearch"}:
            return found + self._lines(endpoint["name"], [json.loads(line) for line in body.splitlines()])
        if request["body"]["kind"] != "properties":
            return [*found, "it takes no such body"]
        return found + self._object(request["body"], json.loads(body), "body", {})

    def _parameters(self, request, query):
        common = self._types["_spec_utils", "CommonQueryParameters"]["properties"]
        known = {each["name"]: each["type"] for each in [*request["query"], *common]}
        found = []
        for name, text in parse_qsl(query):
            value = {"true": True, "false": False}.get(text, text)
            found += self._check(known[name], value, name, {}) if name in known else [f"unknown parameter {name}"]
        return found

    def _lines(self, endpoint, lines):
        """The specification gives the lines as a union, which any document would meet, so they are taken in turn."""
        found = []
        remaining = iter(lines)
        for line in remaining:
            if endpoint == "bulk":
                found += self._check(_instance("_global.bulk", "OperationContainer"), line, "action", {})
                if "delete" not in line and not isinstance(next(remaining, None), dict):
                    found.append("an action lacks its document")
            else:
                header, body = self._types["_global.msearch", "RequestItem"]["type"]["items"]
                found += self._check(header, line, "header", {}) + self._check(body, next(remaining), "search", {})
        return found

    def _check(self, wanted, value, at, generics):
        match wanted["kind"]:
            case "instance_of":
                return self._instance(wanted, value, at, generics)
            case "union_of":
                return self._union(wanted["items"], value, at, generics)
            case "array_of" if isinstance(value, list):
                return [error for each in value for error in self._check(wanted["value"], each, f"{at}[]", generics)]
            case "dictionary_of" if isinstance(value, dict) and (len(value) == 1 or not wanted["singleKey"]):
                checks = (self._check(wanted["value"], each, f"{at}.{key}", generics) for key, each in value.items())
                return [error for errors in checks for error in errors]
            case "literal_value" if value == wanted["value"]:
                return []
            case "user_defined_value":
                return []
        return [f"{at}: {value!r} does not fit {wanted['kind']}"]

    def _union(self, choices, value, at, generics):
        failures = []
        for choice in choices:
            if not (errors := self._check(choice, value, at, generics)):
                return []
            failures.append(errors)
        return max(failures, key=lambda errors: errors[0].index(": "))  # the choice that fitted furthest

    def _instance(self, wanted, value, at, generics):
        namespace, name = key = _key(wanted["type"])
        if key in generics:
            return self._check(generics[key][0], value, at, generics[key][1])
        if namespace == "_builtins":
            fits = isinstance(value, _BUILT_IN.get(name, ())) and (name == "boolean") == isinstance(value, bool)
            return [] if fits else [f"{at}: {value!r} is no {name}"]
        definition = self._types[key]
        if definition["kind"] == "enum":
            names = [name for each in definition["members"] for name in (each["name"], *each.get("aliases", ()))]
            spelled = json.dumps(value) if isinstance(value, bool) else value
            return [] if spelled in names else [f"{at}: {value!r} is no {name}"]
        bound = self._bind(definition, wanted, generics)
        if definition["kind"] == "interface":
            return self._object(definition, value, at, bound)
        choices = definition["type"]
        if tag := definition.get("variants", {}).get("tag"):
            # The tag picks the variant, and may be left out for the default one.
            value = {tag: definition["variants"].get("defaultTag"), **value} if isinstance(value, dict) else value
            tagged = [each for each in choices["items"] if self._has_tag(each, tag, value)]
            return self._union(tagged, value, at, bound) if tagged else [f"{at}: no {name} has this {tag}"]
        return self._check(choices, value, at, bound)

    def _has_tag(self, choice, tag, value):
        definition = self._types[_key(choice["type"])]
        if definition["kind"] == "type_alias":
            return any(self._has_tag(each, tag, value) for each in definition["type"]["items"])
        wanted = self._properties(definition, {}).get(tag)
        return isinstance(value, dict) and wanted and not self._check(wanted[0]["type"], value[tag], "", {})

    def _bind(self, definition, use, generics):
        pairs = zip(definition.get("generics", ()), use.get("generics", ()), strict=False)
        return {_key(name): (argument, generics) for name, argument in pairs}

    def _properties(self, definition, generics):
        """Each property by name and by alias, with the generics of the type that declares it."""
        found = {}
        if parent := definition.get("inherits"):
            base = self._types[_key(parent["type"])]
            found = self._properties(base, self._bind(base, parent, generics))
        for each in definition["properties"]:
            found |= dict.fromkeys([each["name"], *each.get("aliases", ())], (each, generics))
        return found

    def _object(self, definition, value, at, generics):
        properties = self._properties(definition, generics)
        if not isinstance(value, dict):
            if "shortcutProperty" not in definition:
                return [f"{at}: {value!r} is no object"]
            value = {definition["shortcutProperty"]: value}
        container = definition.get("variants", {}).get("kind") == "container"
        found = [
            f"{at}: {name} is missing"
            for name, (each, _) in properties.items()
            if each["required"] and not container and name == each["name"] and name not in value
        ]
        own = [each["name"] for each in definition["properties"] if not each.get("containerProperty")]
        variants = [name for name in value if name not in properties or properties[name][0]["name"] in own]
        optional = "valid without a variant" in definition.get("esQuirk", "")
        if container and len(variants) not in ({0, 1} if optional else {1}):
            found.append(f"{at}: needs exactly one variant, not {variants}")
        for name, item in value.items():
            if name in properties:
                found += self._check(properties[name][0]["type"], item, f"{at}.{name}", properties[name][1])
            else:
                found += self._additional(definition, item, f"{at}.{name}", generics)
        return found

    def _additional(self, definition, value, at, generics):
        """A key that is the name of a field, as in a sort or a terms query."""
        for behavior in definition.get("behaviors", ()):
            # Index settings too may have any key, by the specification, which would hide a misspelled one.
            if behavior["type"]["name"] == "AdditionalProperty" or definition["name"]["name"] == "Suggester":
                return self._check(behavior["generics"][1], value, at, generics)
        return [f"{at}: unknown key"]
